module shapes
  use, intrinsic :: iso_fortran_env, only: dp => real64, int32
  use, intrinsic :: iso_c_binding
  implicit none (type, external)
  private
  public :: shape, circle, operator(+), operator(.twice.), assignment(=), dp, describe, area_of, red
  public swap, counter, matrix, write(formatted)
  integer, protected, save :: counter = 0
  integer(c_int), bind(c, name="c_flag"), public :: flag
  character(len=*, kind=c_char), parameter :: title = c_char_"shapes"
  character(3, 1) :: code
  character(kind=1) :: letter
  real(dp), parameter, dimension(2, 2) :: eye = reshape([real(dp) :: 1, 0, 0, 1], [2, 2])
  integer, parameter :: picks(*) = [2, 4, 6]
  enum, bind(c)
    enumerator :: red = 1, green
    enumerator blue
  end enum
  type, abstract :: shape
    character(:), allocatable :: name
    procedure(real), pointer, nopass :: hook => null()
  contains
    private
    procedure(measure), deferred, public, pass(self) :: area
    procedure, non_overridable :: label, tag => label
    generic, public :: text => label
  end type shape
  type, extends(shape) :: circle
    real(dp) :: radius = 1.0_dp
  contains
    procedure, public :: area => circle_area
    procedure :: same
    generic :: operator(==) => same
    final :: forget
  end type
  type :: matrix(k, n)
    integer, kind :: k = 4
    integer, len :: n
    real(k) :: values(n, n)
  end type matrix
  type, bind(c) :: pair
    integer(c_int) :: left, right
  end type pair
  type old
    private
    sequence
    integer i
  end type
  abstract interface
    pure real(dp) function measure(self)
      import :: shape, dp
      class(shape), intent(in) :: self
    end function measure
  end interface
  interface operator(+)
    module procedure add
  end interface operator(+)
  interface operator (.twice.)
    procedure :: twice
  end interface
  interface assignment(=)
    module procedure from_real
  end interface assignment(=)
  interface write(formatted)
    module procedure put
  end interface
  interface swap
    ! both kinds
    module procedure swap_int, swap_real ! listed
    ! no more
  end interface swap
  interface
    module function area_of(s) result(a)
      class(shape), intent(in) :: s
      real(dp) :: a
    end function
    module subroutine describe(x)
      class(*), intent(in) :: x
    end subroutine describe
    subroutine c_side(p, any) bind(c, name='c_' // "side")
      import
      type(c_ptr), value :: p
      type(*), dimension(..), optional :: any
    end subroutine
  end interface
contains
  pure function circle_area(self) result(area)
    class(circle), intent(in) :: self
    real(dp) :: area
    area = 3*self%radius**2
  end function circle_area
  function label(self)
    class(shape), intent(in) :: self
    character(len=:), allocatable :: label
    label = title // ":" // self%name
  end function
  logical elemental function same(a, b)
    class(circle), intent(in) :: a, b
    same = a%radius == b%radius
  end function
  impure elemental subroutine forget(self)
    type(circle), intent(in out) :: self
    counter = counter + 0
  end subroutine
  type(circle) function add(a, b)
    type(circle), intent(in) :: a, b
    add%radius = a%radius + b%radius
  end function
  integer(kind=int32) recursive function twice(i) result(j)
    intent(in) :: i
    integer i
    j = 2*i
  end function
  subroutine from_real(c, r)
    type(circle), intent(out) :: c
    real, intent(in) :: r
    c%radius = r
  end subroutine
  subroutine put(c, unit, kind, sizes, status, message)
    class(circle), intent(in) :: c
    integer, intent(in) :: unit, sizes(:)
    character(*), intent(in) :: kind
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    write (unit, '(f4.1)', iostat=status, iomsg=message) c%radius
  end subroutine
  subroutine swap_int(a, b)
    integer :: a, b
    associate (t => (a))
      a = b; b = t
    end associate
  end subroutine
  subroutine swap_real(a, b)
    real, contiguous :: a(:), b(0:)
    optional b
    a = b
  end subroutine
end module shapes

submodule (shapes) shapes_impl
contains
  module procedure area_of
    a = s%area()
  end procedure area_of
  module subroutine describe(x)
    class(*), intent(in) :: x
    what: select type (y => x)
    ! guards
    type is (integer) what
      print *, 'integer', y
    type is (real(kind=dp))
      print *, 'real'
    type is (character(*))
      print *, y
    class is (shape)
      print *, y%name
    class default what
      print *, 'other'
    end select what
  end subroutine
end submodule shapes_impl

program modern
  use shapes, round => circle
  implicit none
  type(round), target :: c, ring(3)
  class(shape), allocatable :: any
  real, allocatable, target :: a(:, :), v(:)
  real, pointer :: p(:, :) => null(), q(:)
  character(len=:), allocatable :: text
  character(80) message
  complex(dp) :: z = (1.0_dp, -2e0_dp)
  integer :: i, j, status, u, bits = int(B'101')
  logical(4) :: ok = .true._4
  procedure(), pointer :: nothing
  namelist /group/ i, j
  volatile :: j
  asynchronous v
  allocatable :: w
  real w
  dimension w(:)
  c = 2.0
  c%name = 'ring'
  allocate (any, source=c, stat=status, errmsg=message)
  allocate (a(0:2, 3), v(6))
  allocate (character(len=4) :: text)
  allocate (w, mold=v)
  v = (/ (real(i), i = 1, 6) /)
  v(::2) = v(6:1:-2); v(:) = v(1:6:1)
  p(1:2, 1:3) => v
  q(0:) => v
  ring(:)%radius = [1, 2, 3]
  text(1:2) = c%name(2:3)
  text = 'abcdef'(2:5)
  z%re = -z%im**(-2) * (-1)
  rows: do concurrent (i = 0:2, j = 1:3:1, i /= 5)
    a(i, j) = i + j
  end do rows
  forall (i = 1:6, v(i) > 0) v(i) = -v(i)
  each: forall (i = 0:2)
    where (a(i, :) > 2) a(i, :) = 2
  end forall each
  mask: where (v < -4)
    v = 0
  else where (v < -2) mask
    v = 1
  elsewhere
    v = 2
  end where mask
  if (ok) where (v > 1) v = 3
  if (ok) forall (i = 1:2) v(i) = 4
  outer: do i = 1, 3
    inner: do while (.true.)
      if (i == 1) cycle outer
      check: if (i >= 3) then
        exit outer
      else if (i <= 2 .and. .not. (ok .eqv. .false.)) then check
        exit inner
      else check
        continue
      end if check
    end do inner
  end do outer
  pick: select case (i)
  case (:0, 7:8) pick
    error stop 'low'
  case (1:3, 5)
    block
      integer :: local
      local = .twice. i + 1
      call swap(a=local, b=i)
    end block
  case default pick
    stop 2
  end select pick
  open (newunit=u, status='scratch', access='stream', form='formatted')
  write (u, nml=group)
  flush (u)
  flush u
  rewind (unit=u)
  read (u, group, iostat=status)
  wait (u)
  inquire (u, pos=status)
  inquire (iolength=status) a, v
  close (u, status='delete')
  write (message, '(i0)') i; read (message, *) j
  write (*, '(a)', advance='no') 'a long &
    &string '
  write (*, 10) a, v, ((p(i, j), i = 1, 2), j = 1, 3), bits, & ! why
    ! more
    & i + j
10 format (21(f5.1, :, ","), 2i3)
  print '(*(g0, 1x))', area_of(any), ring(2)%area(), z, text, red, size(v, dim=1), [integer ::]
  call describe(1); call describe(any); call describe("s")
  print *, c%text()
  call ranks(v)
  nullify (p, q)
  deallocate (a, v, stat=status)
  !$omp parallel do &
  !$omp& private(i)
  do i = 1, 2
    !$ j = 1
  end do
  !$omp end parallel do
  !GCC$ unroll 2
  !$xev loop_tag
  do 20 i = 1, 2
20 end do
contains
  subroutine ranks(x)
    real :: x(..)
    select rank (x)
    rank (1)
      print *, x(1)
    rank (*)
    rank default
      return
    end select
  end subroutine ranks
end program modern
