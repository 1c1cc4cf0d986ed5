! A DATA statement in the body cannot go inside a new BLOCK.
integer k
save
n=5
!$xev loop unroll(2)
do i=1,n
data k/3/
print *, k
if (i>3) exit
end do
print *, k
end
