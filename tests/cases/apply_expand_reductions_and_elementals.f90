! A reduction is computed once, before any element is stored.
real :: a(6), b(0:5)
a = [3, 1, 4, 1, 5, 9]; b = a + 1
!$xev loop expand
a = a/sum(a*b) + maxval(a) + lbound(b, 1)
!$xev loop expand
if (a(1) > 0) b(1:5) = twice(b(0:4))
print *, a, b
contains
elemental real function twice(x)
  real, intent(in) :: x
  twice = 2*x
end function
end
