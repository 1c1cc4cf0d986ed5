program macros
  !$xev macro over(x) define(`sq(x)`, `x*x`)
  !$xev macro over(x, y) define(`norm2d(x, y)`, `sq(x) + sq(y)`)
  print '(i0)', norm2d(1 + 2, 4)
end program macros
