program count
  do k = 3, 1, -1
    print *, k
  end do
end program count
