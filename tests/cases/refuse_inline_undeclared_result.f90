!$xev proc inline
call total(3, s)
print *, s
end
subroutine total(n, s)
  real w(n)
  w = 2
  s = sum(w)
end
