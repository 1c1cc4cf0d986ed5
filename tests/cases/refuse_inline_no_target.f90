! refused: whose argument is not a TARGET
real :: x
!$xev proc inline
call set(x)
print *, x
contains
subroutine set(y)
  real, target :: y
  real, pointer :: p
  p => y
  p = 4
end subroutine
end
