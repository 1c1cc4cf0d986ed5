C The CONTINUE leaves the nest perfect, so K and the indices keep
C their last values.
      PROGRAM CLOSED
      INTEGER A(4,3)
C$XEV LOOP INTERCHANGE
      DO 20 I=1,4
        DO 10 J=1,3
          K=10*I+J
          A(I,J)=K
   10   CONTINUE
   20 CONTINUE
      PRINT *, A, I, J, K
C$XEV LOOP TILE(3,2)
      DO 40 I=1,4
        DO 30 J=1,3
          A(I,J)=A(I,J)+J
   30   CONTINUE
   40 CONTINUE
      PRINT *, A, I, J
C$XEV LOOP UNROLL_JAM(3)
      DO 60 I=1,4
        DO 50 J=1,3
          A(I,J)=A(I,J)*I
   50   CONTINUE
   60 CONTINUE
C$XEV LOOP COLLAPSE
      DO 80 J=1,3
        DO 70 I=1,4
          A(I,J)=A(I,J)-I
   70   CONTINUE
   80 CONTINUE
      PRINT *, A
      END
