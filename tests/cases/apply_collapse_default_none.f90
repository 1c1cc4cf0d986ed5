! The new trip counts are not among the variables that DEFAULT(NONE) lists.
integer :: d(9, 9), i, j, m, n
d = 0; m = 5; n = 7
!$xev loop collapse(2)
!$omp parallel do &
!$omp default(none) &
!$omp shared(d, m, n)
do j = 1, m
  do i = 1, n
    d(i, j) = i*j
  end do
end do
!$xev loop tile(2, 3)
do j = 1, m
  !$omp parallel do default(none) shared(d, j, n)
  do i = 1, n
    d(i, j) = d(i, j) + i
  end do
end do
print *, d
end
