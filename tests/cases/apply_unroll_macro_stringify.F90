! A macro puts its argument in a string.
#define SHOW(x) 'x', x
!$xev loop unroll(2)
do i=1,5
print *, SHOW(i)
end do
end
