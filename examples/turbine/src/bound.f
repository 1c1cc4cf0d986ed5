      SUBROUTINE BOUNDI
C     THE GHOST CELLS AT THE ENDS OF EACH ROW COME FROM THE NEXT ROW, BY
C     WAY OF S.  AT THE INLET AND THE OUTLET THEY START FROM THE ROW'S
C     OWN CELLS.
      USE ARRAYS
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
        II1=IS(L)+1-NG
        IIF=IS(L)
        IF (L.EQ.LSTART) THEN
          IFROM=NG
        ELSE
          IFROM=IT(L-1)-IS(L)
        END IF
      DO 100 I=II1,IIF
        S(I,J,K,M,1)=W(IFROM+I,J,K,M,1)
        S(I,J,K,M,2)=W(IFROM+I,J,K,M,2)
        S(I,J,K,M,3)=W(IFROM+I,J,K,M,3)
        S(I,J,K,M,4)=W(IFROM+I,J,K,M,4)
        S(I,J,K,M,5)=W(IFROM+I,J,K,M,5)
  100 CONTINUE
C$XEV KERNEL
      DO 200 M=1,MN
      DO 200 K=1,KN
      DO 200 J=1,JN
      DO 200 L=LSTART,LEND
        II1=IT(L)+1
        IIF=IT(L)+NG
        IF (L.EQ.LEND) THEN
          IFROM=-NG
        ELSE
          IFROM=IS(L+1)-IT(L)
        END IF
      DO 200 I=II1,IIF
        S(I,J,K,M,1)=W(IFROM+I,J,K,M,1)
        S(I,J,K,M,2)=W(IFROM+I,J,K,M,2)
        S(I,J,K,M,3)=W(IFROM+I,J,K,M,3)
        S(I,J,K,M,4)=W(IFROM+I,J,K,M,4)
        S(I,J,K,M,5)=W(IFROM+I,J,K,M,5)
  200 CONTINUE
C$XEV KERNEL
      DO 300 M=1,MN
      DO 300 K=1,KN
      DO 300 J=1,JN
      DO 300 L=LSTART,LEND
        II1=IS(L)+1-NG
        IIF=IS(L)
      DO 300 I=II1,IIF
        W(I,J,K,M,1)=S(I,J,K,M,1)
        W(I,J,K,M,2)=S(I,J,K,M,2)
        W(I,J,K,M,3)=S(I,J,K,M,3)
        W(I,J,K,M,4)=S(I,J,K,M,4)
        W(I,J,K,M,5)=S(I,J,K,M,5)
        IF (L.EQ.LSTART) THEN
          W(I,J,K,M,1)=1.D0
          W(I,J,K,M,2)=UIN
          W(I,J,K,M,3)=0.D0
          W(I,J,K,M,4)=0.D0
        END IF
  300 CONTINUE
C$XEV KERNEL
      DO 400 M=1,MN
      DO 400 K=1,KN
      DO 400 J=1,JN
      DO 400 L=LSTART,LEND
        II1=IT(L)+1
        IIF=IT(L)+NG
      DO 400 I=II1,IIF
        W(I,J,K,M,1)=S(I,J,K,M,1)
        W(I,J,K,M,2)=S(I,J,K,M,2)
        W(I,J,K,M,3)=S(I,J,K,M,3)
        W(I,J,K,M,4)=S(I,J,K,M,4)
        W(I,J,K,M,5)=S(I,J,K,M,5)
        IF (L.EQ.LEND) W(I,J,K,M,5)=POUT
  400 CONTINUE
      RETURN
      END
C
      SUBROUTINE BOUNDJ
C     EACH PASSAGE ADJOINS THE NEXT, AND THE LAST ADJOINS THE FIRST.
      USE ARRAYS
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,NG
      DO 100 L=LSTART,LEND
        MPREV=MOD(M+MN-2,MN)+1
        MNEXT=MOD(M,MN)+1
      DO 100 I=IS(L)+1,IT(L)
        W(I,1-J,K,M,1)=W(I,JN+1-J,K,MPREV,1)
        W(I,1-J,K,M,2)=W(I,JN+1-J,K,MPREV,2)
        W(I,1-J,K,M,3)=W(I,JN+1-J,K,MPREV,3)
        W(I,1-J,K,M,4)=W(I,JN+1-J,K,MPREV,4)
        W(I,1-J,K,M,5)=W(I,JN+1-J,K,MPREV,5)
        W(I,JN+J,K,M,1)=W(I,J,K,MNEXT,1)
        W(I,JN+J,K,M,2)=W(I,J,K,MNEXT,2)
        W(I,JN+J,K,M,3)=W(I,J,K,MNEXT,3)
        W(I,JN+J,K,M,4)=W(I,J,K,MNEXT,4)
        W(I,JN+J,K,M,5)=W(I,J,K,MNEXT,5)
  100 CONTINUE
      RETURN
      END
C
      SUBROUTINE BOUNDK
C     THE HUB AND THE CASING ARE ADIABATIC WALLS WITHOUT SLIP.
      USE ARRAYS
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,NG
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
      DO 100 I=IS(L)+1,IT(L)
        W(I,J,1-K,M,1)=W(I,J,K,M,1)
        W(I,J,1-K,M,2)=-W(I,J,K,M,2)
        W(I,J,1-K,M,3)=-W(I,J,K,M,3)
        W(I,J,1-K,M,4)=-W(I,J,K,M,4)
        W(I,J,1-K,M,5)=W(I,J,K,M,5)
        W(I,J,KN+K,M,1)=W(I,J,KN+1-K,M,1)
        W(I,J,KN+K,M,2)=-W(I,J,KN+1-K,M,2)
        W(I,J,KN+K,M,3)=-W(I,J,KN+1-K,M,3)
        W(I,J,KN+K,M,4)=-W(I,J,KN+1-K,M,4)
        W(I,J,KN+K,M,5)=W(I,J,KN+1-K,M,5)
  100 CONTINUE
      RETURN
      END
