! Dummy arguments and pointers that overlap in part, though no element that is written is used through another.
module work
  implicit none
  type :: record
    integer :: n
    real :: v(40)
  end type
  real, target :: x(100), y(100)
  real :: w(100)
contains
  subroutine add(a, b, total, extra)
    real, intent(in) :: a(:), b(:)
    real, intent(inout) :: total(:)
    real, intent(in), optional :: extra(:)
    integer :: i
    logical :: has_extra
    has_extra = present(extra)
    !$xev acc parallel
    do i = 1, size(total)
      total(i) = total(i) + a(i) + 2*b(i)
      if (has_extra) total(i) = total(i) + extra(i)
    end do
  end subroutine

  subroutine steps(n, first, second)
    integer :: n, i, step
    real :: first(2, n), second(2, *)
    !$xev acc data extent('second(:, 1:n)')
    do step = 1, 3
      !$xev acc parallel
      do i = 1, n
        first(1, i) = first(1, i) + second(1, i)
      end do
      second(1, 2) = second(1, 2) + step
    end do
  end subroutine

  subroutine sum_into(a, total)
    real :: a(:), total
    integer :: i
    !$xev acc parallel
    do i = 1, 50
      total = total + a(i)
    end do
  end subroutine

  subroutine part_and_whole(v, r)
    type(record) :: r
    real :: v(40)
    integer :: i
    !$xev acc parallel
    do i = 1, 40
      y(i) = y(i) + v(i) + r%n
    end do
  end subroutine

  ! The host stores to parts of w that the kernels leave alone.
  subroutine other_parts(a, b, e)
    real :: a(10), b(*), e
    integer :: i, step, size
    !$xev acc data
    do step = 1, 3
      !$xev acc parallel
      do i = 1, 40
        w(i) = w(i) + 1
      end do
      a(step) = 7
      e = step
    end do
    !$xev acc data
    do step = 1, 3
      !$xev acc parallel
      do i = 1, 40
        w(i) = w(i) + 1
      end do
      b(step) = 9
    end do
  end subroutine
end module

program overlaps
  use work
  implicit none
  real, pointer :: p(:), q(:)
  real :: z(40), whole(60), part(60)
  equivalence (whole(15), part(1))
  type(record) :: r
  integer :: i
  x = [(i, i = 1, 100)]
  y = 1
  call add(x(1:40), x(61:100), y(1:40), x(31:70))
  call steps(40, x, x(2))
  call steps(40, x, y)
  w = 1
  call sum_into(w, w(100))
  call other_parts(w(51:60), w(71:), w(45))
  r = record(2, 3.0)
  call part_and_whole(r%v, r)
  whole = 2
  part = 5
  p => x(1:40)
  q => x(11:50)
  !$xev acc parallel
  do i = 1, 40
    z(i) = p(i) - 2*q(i) + whole(i) - part(i)
  end do
  print *, w, x, y, z
end program
