! The new declaration must follow an IMPLICIT that follows an ENTRY.
subroutine s(n)
entry e(n)
implicit real(8) (a-h)
!$xev loop unroll(2)
do i = 1, n
if (i > 3) exit
print *, i
end do
end
call s(5)
end
