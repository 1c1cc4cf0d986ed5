C     The target shares its terminal statement with the outer loop, and the body has labels and a FORMAT.
      PROGRAM SHARED
      INTEGER IA(7,3)
      DO 10 J = 1, 3
C$XEV LOOP UNROLL( 3 )
      DO 10 I = 1, 7
         IA(I,J) = I*J
         IF (MOD(I,2)) 5, 10, 5
    5    WRITE (*, 900) I, IA(I,J)
  900    FORMAT (4HODD!, 2I4)
   10 IA(I,J) = IA(I,J) + 1
      K = 0
*$xev loop unroll(2)
   15 DO 20 J = 1, 3
      DO 20 I = 1, 7
   20 IA(I,J) = IA(I,J)*2
      K = K + 1
      IF (K .LT. 2) GO TO 15
      PRINT *, IA, I, J
      END
