! Function and ENTRY results share storage.
program p
integer f
k = f()
end
integer function f()
integer g, a(5,5)
entry g()
!$xev loop unroll_jam(2)
do j=1,5
do i=1,5
f = i*10+j
a(i,j) = i
end do
f = j
do i=1,5
a(i,j) = g
end do
end do
print *, a
end
