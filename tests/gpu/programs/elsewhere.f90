program elsewhere_branches
  implicit none
  real :: depth(20), flux(20), limit(20)
  integer :: i, step
  depth = 1
  flux = 2
  limit = 0
  !$xev acc data
  do step = 1, 3
    !$xev acc parallel
    do i = 1, 20
      depth(i) = depth(i)/2 + flux(i) + i
      limit(i) = limit(i) + i
    end do
    call clip
    where (depth > 15)
      depth = 15
    elsewhere (limit > 4)
      depth = 0
    elsewhere
      flux = depth
    end where
  end do
  print *, depth, flux, limit
contains
  subroutine clip
    where (depth > 3)
    elsewhere
      limit = 1
    end where
  end subroutine
end program
