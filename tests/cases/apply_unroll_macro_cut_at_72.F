! A copy's line fits 72 columns as written, but not once its macros are expanded.
#define A(i,j) x((i)+10*(j))
      real x(200)
      x = 1
!$xev loop unroll(2)
      do i = 1, 4
         A(i,1) = A(i,2) + A(i,3)*1.2345678901
      end do
      print *, x
      end
