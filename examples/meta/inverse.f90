program inverse
  implicit none
  real(8) :: a(3, 3), b(3, 3), det
  a = reshape([2, 1, 0, -1, 3, 5, 4, 1, 7], [3, 3])
  !$xev cyclic begin
  det = sumi(a(1, i1)*(a(2, i2)*a(3, i3) - a(2, i3)*a(3, i2)))
  b(i1, j1) = (a(j2, i2)*a(j3, i3) - a(j2, i3)*a(j3, i2))/det
  !$xev end
  print '(9i2)', nint(matmul(a, b))
  print '(l1)', maxval(abs(matmul(a, b) - nint(matmul(a, b)))) < 1d-12
end program inverse
