! Stencil: explicit time steps of the heat equation on a square plate.
! Usage: heat_plate [N STEPS]
module heat_plate_kernel
  use iso_fortran_env, only: int64, real64
  implicit none
contains
  subroutine conduct(n, steps, alpha, u, next)
    integer, intent(in) :: n, steps
    real(real64), intent(in) :: alpha
    real(real64), intent(inout) :: u(n, n), next(n, n)
    integer :: i, j, t
    !$xev loop auto
    do t = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          next(i, j) = u(i, j) + alpha * (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) - 4*u(i, j))
        end do
      end do
      do j = 2, n - 1
        do i = 2, n - 1
          u(i, j) = next(i, j)
        end do
      end do
    end do
  end subroutine
end module

program heat_plate
  use heat_plate_kernel
  implicit none
  integer :: sizes(2) = [1900, 100], n, steps, i, j
  integer(int64) :: start, finish, rate
  character(20) :: word
  real(real64), allocatable :: u(:, :), next(:, :)

  do i = 1, min(size(sizes), command_argument_count())
    call get_command_argument(i, word)
    read (word, *) sizes(i)
  end do
  n = sizes(1); steps = sizes(2)
  allocate (u(n, n), next(n, n), source=0d0)
  do j = 1, n
    do i = 1, n
      u(i, j) = mod(3*i + 7*j + mod(i, 89)*mod(j, 83), 101) / 101d0
    end do
  end do

  call system_clock(start, rate)
  call conduct(n, steps, 0.2d0, u, next)
  call system_clock(finish)
  print '(a, f12.6)', 'kernel seconds:', real(finish - start, real64) / rate
  print *, 'checksums of u:', checksum(u, 7), checksum(u, 13)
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
