! The histogram exists only if it is wanted.
program histogram
  implicit none
  call count_up(.false.)
  call count_up(.true.)
contains
  subroutine count_up(wanted)
    logical, intent(in) :: wanted
    integer, allocatable :: counts(:)
    integer :: a(500), i
    if (wanted) allocate(counts(0:9), source=0)
    !$xev omp parallel
    do i = 1, 500
      a(i) = mod(i*i, 10)
      if (wanted) counts(a(i)) = counts(a(i)) + 1
    end do
    print *, sum(a)
    if (wanted) print *, counts
  end subroutine
end program
