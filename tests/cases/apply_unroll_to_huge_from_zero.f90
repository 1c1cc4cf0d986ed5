! A search loop from 0 to huge(i), left by EXIT.
!$xev loop unroll(2)
do i=0,huge(i)
if (i>4) exit
end do
print *, i
end
