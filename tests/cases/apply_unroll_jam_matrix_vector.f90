! An imperfect nest: each copy needs its own sum, and the last must be left in s.
program matrix_vector
  implicit none
  call work(7, 5)
  call work(8, 0)
  call work(0, 3)
contains
  subroutine work(m, n)
    integer, intent(in) :: m, n
    real :: a(n, m), x(n), y(m), s
    integer :: i, j
    a = reshape([(1.0/i, i=1, n*m)], [n, m])
    x = 0.3
    s = -1
    i = -1
    !$xev loop unroll_jam(4)
    do j = 1, m
      s = 0
      do i = 1, n
        s = s + a(i, j)*x(i)
      end do
      y(j) = s + i
    end do
    print *, y, s, i, j
    !$omp parallel do private(s, i)
    !$xev loop unroll_jam(2)
    do j = 1, m
      s = j
      do i = 1, n
        s = s + a(i, j)
      end do
      y(j) = s
    end do
    print *, y
  end subroutine
end program
