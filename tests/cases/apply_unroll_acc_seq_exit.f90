! An ACC LOOP SEQ with a variable lower bound.
integer a(7)
n=7; lo=2
!$acc parallel loop
do j=1,n
k=0
!$xev loop unroll(2)
!$acc loop seq
do i=lo,n
k=k+i
end do
a(j)=k
end do
print *, a
end
