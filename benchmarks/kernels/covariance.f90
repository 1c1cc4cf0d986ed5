! Statistics: the sample covariance of M variables observed N times.
! Usage: covariance [N M]
module covariance_kernel
  use iso_fortran_env, only: int64, real64
  implicit none
contains
  subroutine covary(n, m, x, mean, cov)
    integer, intent(in) :: n, m
    real(real64), intent(in) :: x(n, m)
    real(real64), intent(out) :: mean(m), cov(m, m)
    integer :: i, j, k
    !$xev loop auto begin
    do j = 1, m
      mean(j) = 0
      do k = 1, n
        mean(j) = mean(j) + x(k, j)
      end do
      mean(j) = mean(j) / n
    end do
    do j = 1, m
      do i = 1, j
        cov(i, j) = 0
        do k = 1, n
          cov(i, j) = cov(i, j) + (x(k, i) - mean(i)) * (x(k, j) - mean(j))
        end do
        cov(i, j) = cov(i, j) / (n - 1)
        cov(j, i) = cov(i, j)
      end do
    end do
    !$xev loop auto end
  end subroutine
end module

program covariance
  use covariance_kernel
  implicit none
  integer :: sizes(2) = [1300, 1100], n, m, i, j
  integer(int64) :: start, finish, rate
  character(20) :: word
  real(real64), allocatable :: x(:, :), mean(:), cov(:, :)

  do i = 1, min(size(sizes), command_argument_count())
    call get_command_argument(i, word)
    read (word, *) sizes(i)
  end do
  n = sizes(1); m = sizes(2)
  allocate (x(n, m), mean(m), cov(m, m))
  do j = 1, m
    do i = 1, n
      x(i, j) = mod(3*i + 7*j + mod(i, 89)*mod(j, 83), 101) / 101d0
    end do
  end do

  call system_clock(start, rate)
  call covary(n, m, x, mean, cov)
  call system_clock(finish)
  print '(a, f12.6)', 'kernel seconds:', real(finish - start, real64) / rate
  print *, 'checksums of cov:', checksum(cov, 7), checksum(cov, 13)
contains
  real(real64) function checksum(values, period)
    real(real64), intent(in) :: values(:, :)
    integer, intent(in) :: period
    integer :: i, j
    checksum = 0
    do j = 1, size(values, 2)
      do i = 1, size(values, 1)
        checksum = checksum + abs(values(i, j)) * (1 + mod(i + 3*j, period))
      end do
    end do
  end function
end program
