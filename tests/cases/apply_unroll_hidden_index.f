C     The index is read through COMMON and by a statement function, and MAX is a variable.
      PROGRAM HIDDEN
      COMMON /C/ I
      INTEGER IA(9)
      JF(K) = K + 10*J
      MAX = 9
C$XEV LOOP UNROLL(2)
      DO 10 I = 1, MAX
         IA(I) = IGET()
   10 CONTINUE
C$XEV LOOP UNROLL(4)
      DO 20 J = 1, MAX
         IA(J) = IA(J) + JF(1)
   20 CONTINUE
      PRINT *, IA, I, J
      END
      FUNCTION IGET()
      COMMON /C/ M
      IGET = M*M
      END
