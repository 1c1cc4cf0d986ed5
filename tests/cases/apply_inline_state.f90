module counters
  implicit none
  type point
    integer :: v(3) = 0
    character(8) :: tag = 'abcdefgh'
  end type
contains
  integer function next()
    integer :: count = 0
    count = count + 1
    next = count
  end function
  subroutine bump(x, i)
    integer :: x, i
    i = i + 1
    x = x + 100
  end subroutine
  subroutine by_value(n, m)
    integer, value :: n
    integer :: m
    m = m + 5
    n = n + 1
    print *, n, m
  end subroutine
  subroutine say(text, short, n)
    character(*) :: text
    character(2) :: short
    integer, optional :: n
    print *, text, len(text), text(2:3), short
    call deeper(n, 1)
    if (present(n)) print *, 100/n
  end subroutine
  subroutine deeper(n, k)
    integer, optional :: n, k
    print *, present(n), present(k)
  end subroutine
  subroutine grow(a, n)
    integer, allocatable, intent(out) :: a(:)
    integer :: n, i
    allocate(a(0:n))
    search: do i = 0, n
      a(i) = i
      if (i == 2) cycle search
      if (i > 3) then
        a(i:) = -1
        return
      end if
    end do search
    print *, 'all'
  end subroutine
  integer function ratio(a, b)
    integer :: a, b
    ratio = 0
    if (a > 1000) ratio = a/b
  end function
  subroutine outer(n)
    integer, optional :: n
    !$xev proc inline
    call say('outer', 'xyz', n)
  end subroutine
end module
program main
  use counters
  implicit none
  integer :: a(5), i, k
  integer, allocatable :: h(:)
  type(point) :: p(2)
  a = 0; i = 1; k = 1
  print *, next()
  !$xev proc inline(next, bump, by_value, say, grow, ratio) begin
  call bump(a(i), i)
  call bump(p(i)%v(next()), i)
  call by_value(k, k)
  call say('hello', 'ab')
  call say(p(1)%tag, p(2)%tag, 4)
  call say(p(1)%tag(3:6), 'long' // 'er')
  call grow(h, 2)
  if (k > 0) call grow(h, 6)
  k = ratio(k, 0)
  !$xev end
  call outer()
  call outer(5)
  print *, a, i, k, p(2)%v, next(), h, lbound(h)
end program
