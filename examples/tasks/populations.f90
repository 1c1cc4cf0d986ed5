! Two populations, each a recurrence in time that no loop rule can share among threads.
program populations
  implicit none
  integer :: years
  character(len=16) :: argument

  years = 2000
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) years
  end if
  call compare(years)

contains

  subroutine grow(sizes, rate)
    real(8), intent(inout) :: sizes(:)
    real(8), intent(in) :: rate
    integer :: year
    do year = 2, size(sizes)
      sizes(year) = sizes(year - 1)*exp(rate*(1 - sizes(year - 1)))
    end do
  end subroutine grow

  !$xev omp tasks
  subroutine compare(n)
    integer, intent(in) :: n
    real(8), allocatable :: hares(:), voles(:)
    real(8) :: mean_hares, mean_voles, gap
    integer :: i

    allocate (hares(n), voles(n))
    hares(1) = 0.5d0
    voles(1) = 0.3d0
    call grow(hares, 2.8d0)
    call grow(voles, 3.1d0)
    mean_hares = 0
    do i = 1, n
      mean_hares = mean_hares + hares(i)/n
    end do
    mean_voles = 0
    do i = 1, n
      mean_voles = mean_voles + voles(i)/n
    end do
    gap = 0
    do i = 1, n
      gap = max(gap, abs(hares(i) - voles(i)))
    end do
    print '(3es24.16)', mean_hares, mean_voles, gap
  end subroutine compare
end program populations
