C     refused: could run
      PROGRAM EQUIV
      INTEGER IA(5,5), IB(5,5)
      EQUIVALENCE (IA(2,1), IB(1,1))
      DATA IA /25*1/
C$XEV LOOP UNROLL_JAM(2)
      DO 10 J = 2, 5
      DO 10 I = 1, 4
   10 IA(I,J) = IB(I,J-1) + I
      PRINT *, IA
      END
