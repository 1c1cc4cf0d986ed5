! With a bare SAVE an implicit variable is first set in the loop.
      SAVE
      N = 5
!$xev loop unroll(2)
      DO 10 I = 1, N
      X = I
      IF (X .GT. 2.5) GO TO 20
   10 CONTINUE
   20 PRINT *, X
      END
