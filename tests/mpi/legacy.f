C     SHARED LABELS, A GOTO TIME LOOP, COMMON, AND A HALO OF TWO PLANES.
      PROGRAM WAVE
      IMPLICIT REAL*8 (A-H,O-Z)
      PARAMETER (NX=4, NY=3, NZ=7)
      COMMON /GRID/ P(NX,NY,-1:NZ+2), Q(NX,NY,-1:NZ+2), C
      F(X) = X*(1.0D0 - 0.01D0*X)
      CALL INIT
      IT = 0
C$XEV MPI STENCIL BEGIN
    5 IT = IT + 1
      DO 10 K = 1, NZ
      DO 10 J = 1, NY
      DO 10 I = 2, NX-1
   10 Q(I,J,K) = F(P(I,J,K)) + C*(P(I,J,K-2) + P(I,J,K+2) + P(I-1,J,K)
     &         + P(I+1,J,K) - 4*P(I,J,K))
      SUM = 0
      DO 20 I = 2, NX-1
      DO 20 J = 1, NY
      DO 20 K = 1, NZ
        SUM = SUM + (Q(I,J,K) - P(I,J,K))**2
        P(I,J,K) = Q(I,J,K)
   20 CONTINUE
      DO 30 J = 1, NY
      DO 30 I = 1, NX
        P(I,J,-1) = P(I,J,NZ-1)
        P(I,J,0) = P(I,J,NZ)
        P(I,J,NZ+1) = P(I,J,1)
   30 CONTINUE
      IF (MOD(IT,2)) 50, 40, 50
   40 WRITE (6,900) IT, SUM
      CALL SHOW
   50 IF (SUM .LT. 1.0D-30) GOTO 60
      IF (IT .EQ. 5) GOTO 60
      GOTO 5
C$XEV END
   60 WRITE (6,*) P, IT
  900 FORMAT (I4, E26.17)
      END

      SUBROUTINE INIT
      REAL*8 P, Q, C
      COMMON /GRID/ P(132), Q(132), C
      PRINT *, 'ONCE'
      DO 10 I = 1, 132
   10 P(I) = MOD(I*I, 17)
      C = 0.1D0
      END

      SUBROUTINE SHOW
      REAL*8 P, Q, C
      COMMON /GRID/ P(132), Q(132), C
      PRINT *, P(90)
      C = C/2
      P(91) = 3
      END
