! Triangular: A = L U in place, by Gaussian elimination without pivoting.
! Usage: lu_factor [N]
module lu_factor_kernel
  use iso_fortran_env, only: int64, real64
  implicit none
contains
  subroutine eliminate(n, a)
    integer, intent(in) :: n
    real(real64), intent(inout) :: a(n, n)
    integer :: i, j, k
    !$xev loop auto
    do k = 1, n - 1
      do i = k + 1, n
        a(i, k) = a(i, k) / a(k, k)
      end do
      do j = k + 1, n
        do i = k + 1, n
          a(i, j) = a(i, j) - a(i, k) * a(k, j)
        end do
      end do
    end do
  end subroutine
end module

program lu_factor
  use lu_factor_kernel
  implicit none
  integer :: sizes(1) = [1700], n, i, j
  integer(int64) :: start, finish, rate
  character(20) :: word
  real(real64), allocatable :: a(:, :)

  do i = 1, min(size(sizes), command_argument_count())
    call get_command_argument(i, word)
    read (word, *) sizes(i)
  end do
  n = sizes(1)
  allocate (a(n, n))
  do j = 1, n
    do i = 1, n
      a(i, j) = mod(3*i + 7*j + mod(i, 89)*mod(j, 83), 101) / 101d0 + merge(n, 0, i == j)
    end do
  end do

  call system_clock(start, rate)
  call eliminate(n, a)
  call system_clock(finish)
  print '(a, f12.6)', 'kernel seconds:', real(finish - start, real64) / rate
  print *, 'checksums of a:', checksum(a, 7), checksum(a, 13)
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
