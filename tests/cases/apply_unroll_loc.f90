! LOC needs a variable, not i + 1.
!$xev loop unroll(2)
do i=1,5
print *, loc(i)-loc(i), sizeof(i)
end do
end
