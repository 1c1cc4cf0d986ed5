C     The inner loop shares its end with the outer, which jumps there.
      PROGRAM LABELS
      DIMENSION IA(40,30)
      DATA IA/1200*1/
      N = 0
C$XEV OMP PARALLEL
    5 DO 10 I = 1, 40
   10 IA(I,1) = IA(I,1) + I
      N = N + 1
      IF (N .LT. 3) GOTO 5
      DO 200 J = 2, 30
      IF (J .EQ. 7) GOTO 150
C$XEV OMP PARALLEL
      DO 100 I = 1, 40
      ITEMPORARYVALUE1 = IA(I,J-1) + J
      ITEMPORARYVALUE2 = MOD(ITEMPORARYVALUE1, 7)
      ITEMPORARYVALUE3 = ITEMPORARYVALUE2 + I
      IF (I .EQ. 9) GOTO 100
      IA(I,J) = ITEMPORARYVALUE3
  100 CONTINUE
  150 CONTINUE
C$XEV OMP SIMD
      DO 200 I = 1, 40
      IA(I,J) = IA(I,J) + 1
  200 CONTINUE
      PRINT *, IA
      END
