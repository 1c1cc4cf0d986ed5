! The IF is a named construct with a FORMAT inside, and the loop shares its label.
program trap
  implicit none
  integer :: i, j, n
  n = 2
  do 10 j = 1, 2
  !$xev loop unswitch
  do 10 i = 1, 3
    pick: if (n > j) then
      if (i == 2) goto 10
      print 20, i
20    format (i3)
    else if (n == 7) then pick
      stop
    else pick
      print 20, -i
    end if pick
10 continue
  print *, i, j
end program trap
