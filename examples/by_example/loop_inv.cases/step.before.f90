program count
  !$xev loop inv
  do k = 1, 9, 2
    print *, k
  end do
end program count
