! Column physics: implicit vertical diffusion, one tridiagonal solve to a column.
! Usage: vertical_diffusion [NCOL NLEV STEPS]
module vertical_diffusion_kernel
  use iso_fortran_env, only: int64, real64
  implicit none
contains
  subroutine diffuse(ncol, nlev, steps, mixing, temp, ratio)
    integer, intent(in) :: ncol, nlev, steps
    real(real64), intent(in) :: mixing(ncol, nlev)  ! K dt / dz**2 between level k and the next
    real(real64), intent(inout) :: temp(ncol, nlev), ratio(ncol, nlev)
    real(real64) :: pivot
    integer :: i, k, t
    !$xev loop auto
    do t = 1, steps
      do i = 1, ncol
        pivot = 1 + mixing(i, 1)
        ratio(i, 1) = mixing(i, 1) / pivot
        temp(i, 1) = temp(i, 1) / pivot
        do k = 2, nlev
          pivot = 1 + mixing(i, k) + mixing(i, k-1) * (1 - ratio(i, k-1))
          ratio(i, k) = mixing(i, k) / pivot
          temp(i, k) = (temp(i, k) + mixing(i, k-1) * temp(i, k-1)) / pivot
        end do
        do k = nlev - 1, 1, -1
          temp(i, k) = temp(i, k) + ratio(i, k) * temp(i, k+1)
        end do
      end do
    end do
  end subroutine
end module

program vertical_diffusion
  use vertical_diffusion_kernel
  implicit none
  integer :: sizes(3) = [5000, 90, 100], ncol, nlev, steps, i, j
  integer(int64) :: start, finish, rate
  character(20) :: word
  real(real64), allocatable :: mixing(:, :), temp(:, :), ratio(:, :)

  do i = 1, min(size(sizes), command_argument_count())
    call get_command_argument(i, word)
    read (word, *) sizes(i)
  end do
  ncol = sizes(1); nlev = sizes(2); steps = sizes(3)
  allocate (mixing(ncol, nlev), temp(ncol, nlev), ratio(ncol, nlev), source=0d0)
  do j = 1, nlev
    do i = 1, ncol
      mixing(i, j) = merge(0d0, mod(3*i + 7*j + mod(i, 89)*mod(j, 83), 101) / 101d0, j == nlev)
      temp(i, j) = 220 + j + mod(5*i + 2*j + mod(i, 89)*mod(j, 83), 103) / 103d0
    end do
  end do

  call system_clock(start, rate)
  call diffuse(ncol, nlev, steps, mixing, temp, ratio)
  call system_clock(finish)
  print '(a, f12.6)', 'kernel seconds:', real(finish - start, real64) / rate
  print *, 'checksums of temp:', checksum(temp, 7), checksum(temp, 13)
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
