! refused: its argument may have gaps
real :: a(3, 3) = 0
!$xev proc inline
call outer(a(1, :))
print *, a
end
subroutine outer(x)
  real x(3)
  call inner(x(2))
end
subroutine inner(y)
  real y(2)
  y = 1
end
