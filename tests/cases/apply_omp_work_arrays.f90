! Each thread needs its own columns, and one of them is too long for a thread's stack.
program work_arrays
  implicit none
  call work(10, 50)
  call work(3000000, 3)
contains
  subroutine work(n, m)
    integer, intent(in) :: n, m
    integer :: i, j, column(n), corner(2), total(m)
    !$xev omp parallel
    do j = 1, m
      do i = 1, n
        column(i) = mod(i*j, 5)
      end do
      corner(:) = j
      total(j) = corner(2)
      do i = 2, n
        total(j) = total(j) + column(i)*column(i - 1)
      end do
    end do
    print *, total
  end subroutine
end program
