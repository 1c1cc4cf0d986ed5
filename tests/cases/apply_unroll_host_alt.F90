! An #ifdef decides whether a local constant hides the host's step.
integer, parameter :: s=1
call q
contains
subroutine q
#ifdef X
integer, parameter :: s=2
#endif
!$xev loop unroll(2)
do i=1,9,s
print *, i
end do
end subroutine
end
