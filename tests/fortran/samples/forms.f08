! Many forms of each statement. It is only parsed: its names do not add up to a program.
module m
  use a, only:
  use b, only: operator(+), assignment(=), x => y, operator(.a.) => operator(.b.)
  use :: c
  use, non_intrinsic :: d, p => q
  implicit real(8) (a-h), character*4 (c), type(t) (z), integer(kind=4)(i)
  real(kind=selected_real_kind(6,30)), dimension(-1:n+1, size(a,1)), intent(in) :: w
  real(kind(1.0d0)) :: v(3) = (/1.,2.,3./), u = -huge(1.0)
  character(len=3), dimension(2) :: s = [character(len=3) :: 'a', 'b']
  character :: c1*3 = 'a,b', c2(2)*(n+1), c3*(*)
  character*10, c4
  character(len=len('a::b')) c5
  character(kind=1, len=4) c6
  character*(*) :: c7
  integer :: k = merge(1, 2, a == b), l = f(x=1)
  type(t) :: x = t(1, b=2), y = t()
  type(matrix(4, n=:)), allocatable :: mm
  type(t(4)) :: z = t(4)(1)
  class(*), pointer :: p => null()
  type(integer) :: ti
  double precision, external :: f
  doubleprecision g
  complex(8), parameter :: ci = (0, 1), cj = (-a, +1.0), ck = cmplx(0, 1, 8)
  real, dimension(:,:), pointer, contiguous :: pp
  integer, save, target, volatile, private :: q
  integer, public, protected :: r
  logical, parameter :: lp = 1 > 2 .or. 3 /= 4
  procedure(iface), pointer, private :: pr => null(), p2 => tgt
  procedure(real(8)) :: p3
  procedure(iface), bind(c, name="x") :: p4
  bind(c, name='blk') :: /blk/
  bind(c) x
  public :: operator(==), operator(/), operator(//), read(formatted), operator(>=)
  private
  save
  target :: aa(3), bb
  pointer pq, pr(:)
  value v
  contiguous :: pp
  protected r
  data a, b(1), c%d /1, -2.0, 'x'/, e /3*0/
  data t1 /t(1, 2)/, pn /null()/, z /(1,2)/, h/n*.true./
  data (a(i), b(i), i=1,n,2) /4*1/
  data s(1:2) /'ab'/, big /1_8/, o /O'17'/
  common a, b(3,0:2)
  common /x/ a, /y/ b
  equivalence (a, b(1), c(1,2))
  namelist /a/ x, y /b/ z
  parameter (a = 1, b = (/1, 2/), c = 'x=y')
  external :: f, g
  intrinsic :: sin
  type, public :: t
    integer :: a = 1
    real, allocatable :: b(:)[:]
    procedure(f), pointer, pass(x) :: p
  contains
    generic :: assignment(=) => a, b
    generic, private :: write(formatted) => w
    procedure, nopass :: x
    final f
  endtype t
  interface operator(/)
    procedure a
  endinterface
  interface assignment (=)
    module procedure :: a, b
  end interface
contains
  subroutine s() bind(c)
    a%b(1)%c(2:3) = x%y()
    call a%b(1)%c
    call a(i)%f(x, y=z(:, 1), *10)
    call f((a), (/1/), [a, b], -1, .not. x, 'a'//b, a(:)%b, (1.0, 2.0))
    x = [real(8) :: (a(i), i=1,n)]
    x = [[1, 2], [(i, i=1, 2), ((i*j, i=1,2), j=1,3)]]
    x = (/ a/b, c /) / 2
    x = 1.e3 + 1d0 + .5_dp + 1_8 + 1.q0 + 1._wp
    x = 1.eq.2 .and. 1.0.gt.2.e0 .or. .true._k
    x = a**(-1) + a**b**c - (-a)
    x = s(1)(2:3) // k_'a' // "it""s"
    x = real(a, kind=8) + size(a, dim=1) + sum(a, mask=b==c)
    p => a%b
    p(1:) => f(x)
    a%p(1:n, 1:m) => b
    f(x) = 3
    a[1] = b[2, stat=s]
    call a[1]%f()
    allocate(t :: a)
    allocate(real(8) :: a(n), b(0:n, -1:2), stat=s)
    allocate(a%b(i)%c(n), source=[1, 2])
    allocate(character(len=n+1) :: c(3))
    allocate(a(n), source=[real :: 1])
    allocate(a(2)[0:1, *])
    deallocate(a%b, stat=s, errmsg=m)
    read *, a
    read 10, a
    read '(a)', x
    read fmt, x
    read (5, *) (a(i), i=1,n)
    read (*, '(a)', end=10, advance='no', size=n) x
    read (unit=u, nml=n)
    print *
    print 10
    print*,'a'
    print "(a)", a(1:2)
    print fmt(1:n), x
    print '(' // f // ')', x
    write (*,*), x
    write (u, *) (a + b)*c, (a), (1.0, 2.0), a == b
    write (u, fmt=f, decimal='comma', pos=p, id=i, delim='quote', sign='plus', round='up') x
    write (unit=u(1:3), fmt='(i3)') n
    write (fmt=*, unit=6) x
    write (u) x
    write (u, rec=n) x
    write (f(x), trim(g)//'a') x
    open (unit=u, file=trim(f)//'.x', convert='big_endian', action='read', encoding='utf-8')
    open (u, file=f, carriagecontrol='list', buffered='yes')
    open (newunit=u, file=f, iomsg=m, decimal='point')
    close (unit=u, iostat=i)
    inquire (file=f, exist=e, size=n, encoding=c, id=i, round=r, sign=s, convert=c)
    rewind u(1)
    rewind (u, err=10)
    endfile (u)
    backspace u
    wait (unit=u, id=i)
    stop 'a' // b
    stop -1
    error stop
    error stop n + 1
    if (a) stop
    if (a) return
    if (a) goto 10
    if (a) call b
    if (a) write (*,*) x
    if (a) allocate(b(n))
    if (a) sync all
    if (a) p => b
    if (a) exit
    if(a)then
    elseif(b)then
    endif
    select case (trim(a))
    case ('a':'z', '_')
    case (-1)
    case (.true.)
    case(a%b)
    endselect
    select type (a)
    type is (double precision)
    type is (t(4, *))
    type is (character(len=*))
    type is (integer(8))
    class is (t)
    end select
    select type (p => a%b(i))
    end select
    associate (a => b%c(1:2), d => e + 1)
    end associate
    do i = f(a, b), g(c), -1
    end do
    do, i = 1, 2
    end do
    do 20, while (a)
20  continue
    do concurrent (i=1:n, j=1:m)
    enddo
    do 30 concurrent (i=1:n)
30  end do
    forall (i=1:n:2, j=1:m) a(i,j) = 0
    forall (integer :: i=1:n)
      p(i)%p => a(i)
    end forall
    where (a > 0)
    elsewhere (b)
    else where
    endwhere
    sync images ([1, 2], stat=s)
    sync all (stat=s)
    critical (stat=s)
    end critical
10  format (1x, 'a', 2(i3, 1x), /, t10, es12.4e3, $)
11  format ()
12  format (*(g0), dt'x'(1,2), 2/, 1pe12.4, <n>i3)
    entry e(a) 
    return
  end subroutine
  character(len=n+1) function f(n) result(r) bind(c, name='f')
  end function
  function g() bind(c) result(r)
  end function
  real(kind=8)function h(x)
  endfunction h
  class(t) function k()
  end
  pure module subroutine ms
  endsubroutine
end module
block data
end block data
