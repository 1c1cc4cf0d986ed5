program associate_element
  implicit none
  type particle
    real :: x, v
  end type
  type(particle) :: p(4000)
  real :: a(30, 4000)
  integer :: i, k
  p = [(particle(i, 2*i), i = 1, 4000)]
  a = 1
  !$xev omp parallel
  do i = 1, 4000
    associate (own => p(i), column => a(:, i))
      own%x = own%x + own%v
      do k = 2, 30
        column(k) = column(k-1) + own%x
      end do
    end associate
  end do
  print *, sum(p%x), sum(a(30, :))
end program
