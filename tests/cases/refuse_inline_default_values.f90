! refused: INTENT(OUT) may reset
type t
  integer :: n = 1
end type
type(t) :: x
x%n = 2
!$xev proc inline
call reset(x)
print *, x
contains
subroutine reset(y)
  type(t), intent(out) :: y
end subroutine
end
