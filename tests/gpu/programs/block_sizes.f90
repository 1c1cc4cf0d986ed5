program block_sizes
  implicit none
  integer :: counts(100), i, step
  counts = 1
  !$xev acc data
  do step = 1, 3
    !$xev acc parallel
    do i = 1, 100
      counts(i) = counts(i) + i
    end do
    block
      integer :: first
      real :: work(counts(2))
      first = size(work)
      print *, first
    end block
  end do
end program
