! Each column has its own work arrays, which a recurrence fills.
program columns
  implicit none
  real(8) :: a(300, 3, 20), x(300, 3, 20)
  integer :: i
  a = reshape([(mod(7*i, 13)/50d0, i=1, size(a))], shape(a))
  x = 1 + a
  call solve(300, 3, 20, a, x)
  call solve(5, 2, 1, a, x)
  call solve(0, 2, 4, a, x)
  print *, sum(x), x(299, 2, :), x(1, 1, :)
contains
  subroutine solve(n, m, levels, a, x)
    integer, intent(in) :: n, m, levels
    real(8), intent(in) :: a(n, m, levels)
    real(8), intent(inout) :: x(n, m, levels)
    real(8) :: upper(levels), right(levels), pivot
    integer :: i, j, k
    !$xev loop auto
    do j = 1, m
      do i = 1, n
        upper(1) = a(i,j,1)/2
        right(1) = x(i,j,1)/2
        do k = 2, levels
          pivot = 2 - a(i,j,k)*upper(k-1)
          upper(k) = a(i,j,k)/pivot
          right(k) = (x(i,j,k) - a(i,j,k)*right(k-1))/pivot
        end do
        x(i,j,levels) = right(levels)
        do k = levels - 1, 1, -1
          x(i,j,k) = right(k) - upper(k)*x(i,j,k+1)
        end do
      end do
    end do
  end subroutine
end program
