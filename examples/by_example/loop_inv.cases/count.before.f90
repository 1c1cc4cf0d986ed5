program count
  !$xev loop inv
  do k = 1, 3
    print *, k
  end do
end program count
