! Every way in which host code between kernels may reach their arrays.
module m
  implicit none
  integer, allocatable, target :: g(:)
  integer, pointer :: pg(:)
  integer :: tab(4) = [1,2,3,4], cnt = 0
  integer, parameter :: cst(3) = [7,8,9]
  interface gen
    module procedure hostinc
  end interface
contains
  subroutine k1(x)
    integer :: x(:), i
    !$xev kernel
    do i = 1, size(x)
      x(i) = x(i) + cst(1+mod(i,3)) + tab(1+mod(i,4))
    end do
  end subroutine
  subroutine hostinc(x)
    integer :: x(:)
    x(2) = x(2) + 1
  end subroutine
  subroutine viap()
    pg(3) = pg(3) + 5
    tab(2) = tab(2) + 1
  end subroutine
  subroutine k2(x, n)
    integer :: n, x(n), i
    !$xev kernel
    do i = 1, n
      x(i) = x(i) + i
    end do
  end subroutine
  integer function peek(x)
    integer :: x(*)
    peek = x(5)
  end function
  subroutine opt(x, y)
    integer :: x(:), i
    integer, optional :: y(:)
    !$xev kernel
    do i = 1, size(x)
      x(i) = x(i) + 1
      if (present(y)) x(i) = x(i) + y(i)
    end do
  end subroutine
  subroutine loc1(x)
    integer :: x(:), t(100), i
    integer, save :: sv(100) = 0
    t = 3
    sv(1) = sv(1) + 1
    !$xev kernel
    do i = 1, 100
      x(i) = x(i) + t(i) + sv(i)
      sv(i) = sv(i) + 1
    end do
  end subroutine
end module
program p
  use m
  implicit none
  integer :: a(100), b(100,3), s, i
  integer, allocatable :: c(:), d(:)
  character(20) :: line
  namelist /nl/ a
  allocate(g(100), c(100)); g = 1; a = 2; b = 3; c = 1; pg => g
  !$xev acc data begin
  do s = 1, 3
    call k1(g)
    call viap()
    call k1(a)
    call gen(a)
    call k1(b(:,2))
    call k2(b(:,1), 100)
    call k2(a(1:100:2), 50)
    call k2(b(3,3), 50)
    call k2(a+1, 100)
    if (peek(a) > 0) print *, peek(g), maxval(b)
    call opt(a)
    call opt(a, g)
    call loc1(a)
    where (a > 20) a = a - 7
    call k1(c)
    call move_alloc(c, d)
    c = [d, 4]
    call k1(c)
    write (line, *) s
    read (line, *) a(9)
    select case (mod(a(1), 2))
    case (0)
      g(1) = 0
    case default
      b(1,1) = 0
    end select
    call inner()
    forall (i=1:3) a(i) = b(i,1)
    call k1(a)
    if (s == 2) write (*, nml=nl)
    do i = 1, a(2) - a(2) + 2
      call k1(a)
    end do
  end do
  !$xev end
  print *, a, b, g, c
contains
  subroutine inner()
    a(50) = a(51) + 1
  end subroutine
end program
