C     Fortran 77 as it was typed.                                       LEG00010
      PROGRAM LEGACY                                                    LEG00020
      IMPLICIT DOUBLE PRECISION (A-H,O-Z), INTEGER*4 (I-N)              LEG00030
      PARAMETER (N = 4, HALF = 0.5D0)
      DIMENSION A(N,N), B(0:N), IW(2)
      REAL*8 H, E1, D2(2)
      REAL*4 SMALL, WIDE
      COMPLEX*16 Z
      DOUBLE COMPLEX ZZ
      CHARACTER*8 WORD, PAIR(2)*3, LONG*90
      CHARACTER*(N), TAG
      CHARACTER C1
      LOGICAL*1 FLAG
      BYTE TINY
      INTEGER OLD/7/, OLDS(3)/1,2*5/
      INTEGER TO TAL, DO 10 K
      COMMON /BLK/ X, Y(2) // FREE
      COMMON /OTHER/ Q
      EQUIVALENCE (IW(1), IFIRST), (WORD(1:1), C1)
      EXTERNAL TWICE
      INTRINSIC DSQRT
      SAVE /BLK/, B
      INCLUDE 'sizes.inc'
      DATA B /5*0.0D0/, IW /4HA!B;, 4H'C D/
      DATA ((A(I,J), I=1,N), J=1,N) /16*-1.5D0/ FLAG /.TRUE./
      DATA Z /(1.0D0,-2.0D0)/, MASK /Z'FF'/
      SQ(T) = T*T
*
      TOT AL = 0
      DO 10 K = 1.10
      DO 20 J = 1, N
      DO 20, I = 1, N
         IF (I.EQ.J) GO TO 20
         A(I,J) = SQ(DBLE(I)) -
C        a comment between continuation lines
     1            J*HALF ! and one after
     $            + 1.D-1
   20 CONTINUE
      D O 3 0 I = 1 , N , 2
   30 T O T A L = TOTAL + I
      DO40E1=1,2
   40 IF (E1.GT.1.AND.1.EQ.N/4) TOTAL = TOTAL + 1
      DO 45 WHILE (TOTAL .LT. 9)
         TOTAL = TOTAL + 1
   45 END DO
	TINY = 1
46	H = 2.0 +
	1 3.0
     0SMALL = 1; WIDE = 2 ; ZZ = Z
      IF (TOTAL - 9) 50, 60, 50
   50 STOP 1
   60 GO TO (70, 80), TINY
   70 ASSIGN 80 TO LAB
      GO TO LAB, (80)
   80 CALL ALT(TOTAL, *90)
      PAUSE 'never'
   90 WORD = 'it''s'
      TAG = WORD(2:)
      PAIR(1)(1:2) = "a!"
      LONG = 'a string that runs past the end of its line and is padded
     &there'
      IF (FLAG .NEQV. .FALSE.) THEN
         CALL AGAIN
      ELSEIF (.NOT. FLAG .EQV. FLAG) THEN
         STOP
   95 ELSE
         CALL SHOW(5HHELLO, -1)
   96 ENDIF
      WRITE (6, 100) TOTAL, (A(I,1), I = 1, N), DO10K
      WRITE (*, FMT = '(A,1X,A)') WORD, LONG
      PRINT 110, TWICE(H), OLD, OLDS, X, MASK, NSIZE
      OPEN (9, STATUS = 'SCRATCH', ERR = 50)
      WRITE (9, *) Z
      END FILE 9
      BACKSPACE (9)
      REWIND 9
      READ (9, *, END = 50) ZZ
      INQUIRE (UNIT = 9, OPENED = FLAG)
      CLOSE (9)
C$    TOTAL = 0
CDIR$ IVDEP
  100 FORMAT (1X, 7HTOTAL!=, I3, 4(1X, F6.2)/ 1H , 'K''', I2)
  110 FORMAT (1P, E12.4, 0P, 4I3, :, F5.1, 2I5, 3X4Hdone)
      END
      DOUBLEPRECISIONFUNCTIONTWICE(X)
      DOUBLE PRECISION X
      TWICE = 2*X
      RETURN
      END
      CHARACTER*(*) FUNCTION NAME()
      NAME = 'x'
      END
      REAL*8 FUNCTION D1(X)
      D1 = X
      END
      SUBROUTINE ALT(K, *)
      IF (K .GT. 0) RETURN 1
      ENTRY AGAIN
      END
      SUBROUTINE SHOW(IT, K)
      DIMENSION IT(*)
      REAL FUNCTION A(2)
      POINTER (IP, V(10))
      END
      BLOCK DATA INIT
      DOUBLE PRECISION X, Y
      COMMON /BLK/ X, Y(2)
      DATA X, Y /1, 2, 3/
      END
