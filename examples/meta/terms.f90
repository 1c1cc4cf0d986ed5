program terms
  !$xev lambda eval begin
  r = a(l(x, a(I, x)), l(x, a(I, x)))
  !$xev lambda eval end
  !$xev unify(x, y) begin
  call equal(f(x, g(y)), f(h(y), g(2)))
  !$xev end
end program terms
