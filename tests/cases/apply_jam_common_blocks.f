! Arrays in one COMMON block, and an unrelated EQUIVALENCE.
      COMMON /C/ A(7,7), B(7,7)
      REAL W(4), V(2)
      EQUIVALENCE (W,V)
      W=1
!$xev loop unroll_jam(2)
      DO 10 J=1,7
      DO 10 I=1,7
 10   A(I,J)=W(1)+DBLE(J)+AMAX1(1.,2.)+DFLOAT(I)
      PRINT *, A
      END
