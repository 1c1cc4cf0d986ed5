! The only FORMAT is in a loop that needs no leftover loop, and must stay.
!$xev loop unroll(2)
do i = 1, 4
write(*,10) i
10 format(i3)
end do
end
