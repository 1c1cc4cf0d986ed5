! Dummy arguments and pointers that overlap in part, though no element that is written is used through another.
module work
  implicit none
  real, target :: x(100), y(100)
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
end module

program overlaps
  use work
  implicit none
  real, pointer :: p(:), q(:)
  real :: z(40)
  integer :: i
  x = [(i, i = 1, 100)]
  y = 1
  call add(x(1:40), x(61:100), y(1:40), x(31:70))
  call steps(40, x, x(2))
  call steps(40, x, y)
  p => x(1:40)
  q => x(11:50)
  !$xev acc parallel
  do i = 1, 40
    z(i) = p(i) - 2*q(i)
  end do
  print *, x, y, z
end program
