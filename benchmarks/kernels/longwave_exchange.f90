! Column physics: the downward longwave flux at each level, from every layer above it.
! Usage: longwave_exchange [NCOL NLEV]
module longwave_exchange_kernel
  use iso_fortran_env, only: int64, real64
  implicit none
contains
  subroutine radiate(ncol, nlev, emission, transmission, flux)
    integer, intent(in) :: ncol, nlev
    real(real64), intent(in) :: emission(ncol, nlev), transmission(ncol, nlev)
    real(real64), intent(out) :: flux(ncol, nlev)
    integer :: i, k, above
    !$xev loop auto
    do k = 1, nlev
      do i = 1, ncol
        flux(i, k) = 0
      end do
      do above = 1, k
        do i = 1, ncol
          ! Transmissions are from the top, so their ratio is that of the path between.
          flux(i, k) = flux(i, k) + emission(i, above) * transmission(i, k) / transmission(i, above)
        end do
      end do
    end do
  end subroutine
end module

program longwave_exchange
  use longwave_exchange_kernel
  implicit none
  integer :: sizes(2) = [50000, 137], ncol, nlev, i, j
  integer(int64) :: start, finish, rate
  character(20) :: word
  real(real64), allocatable :: emission(:, :), transmission(:, :), flux(:, :)

  do i = 1, min(size(sizes), command_argument_count())
    call get_command_argument(i, word)
    read (word, *) sizes(i)
  end do
  ncol = sizes(1); nlev = sizes(2)
  allocate (emission(ncol, nlev), transmission(ncol, nlev), flux(ncol, nlev), source=0d0)
  do j = 1, nlev
    do i = 1, ncol
      emission(i, j) = 1 + mod(3*i + 7*j + mod(i, 89)*mod(j, 83), 101) / 101d0
      transmission(i, j) = 1 / (1 + j * (0.02d0 + mod(i, 97) / 1d4))
    end do
  end do

  call system_clock(start, rate)
  call radiate(ncol, nlev, emission, transmission, flux)
  call system_clock(finish)
  print '(a, f12.6)', 'kernel seconds:', real(finish - start, real64) / rate
  print *, 'checksums of flux:', checksum(flux, 7), checksum(flux, 13)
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
