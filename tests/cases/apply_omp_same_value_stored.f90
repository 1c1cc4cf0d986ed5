! Neighbouring iterations store one value in the same elements.
program same_value
  implicit none
  integer :: i, k, nodes(0:900)
  logical :: found
  nodes = 0
  found = .false.
  !$xev omp parallel
  do i = 1, 899
    if (mod(i, 7) < 3) then
      do k = i, i + 1
        nodes(k) = 5
      end do
    end if
    if (mod(i*i, 400) == 0) found = .true.
  end do
  print *, sum(nodes), found
end program
