      PROGRAM MAIN
      REAL A(10)
      COMMON /C/ K, S
      S = 0
      K = 0
      DO 10 I = 1, 10
   10 A(I) = I
      DO 20 I = 1, 3
   20 CALL SCAN(A(I), 5)
      CALL SCAN(A, 2)
      X = SQ(S) + TICK()
      PRINT *, A, S, K, X, TICK()
      END
C$XEV PROC INLINE
      SUBROUTINE SCAN(X, N)
      DIMENSION X(*)
      COMMON /C/ M, T
      PARAMETER (HALF = 0.5)
      DATA TWO, THREE /2.0, 3.0/
      IF (N .LE. 2) GO TO 30
      DO 10 I = 1, N
        IF (X(I) .GT. 7) RETURN
        X(I) = X(I)*TWO + HALF + SQ(THREE)/100
        T = T + ABS(X(I))
   10 CONTINUE
      WRITE (*, 20) N
   20 FORMAT (' DONE ', I3)
      M = M + 1
   30 END
      FUNCTION SQ(X)
      SQ = X*X
      END
C$XEV PROC INLINE
      FUNCTION TICK()
      SAVE T
      DATA T /1.0/
      T = T + 1
      TICK = T
      END
