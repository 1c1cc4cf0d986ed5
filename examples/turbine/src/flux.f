      SUBROUTINE FLUXI
C     ADDS THE AXIAL FLUXES TO R.
      USE ARRAYS
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
C     VAN ALBADA'S LIMITED SLOPES.
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
        II1=IS(L)
        IIF=IT(L)+1
      DO 100 I=II1,IIF
        A=W(I,J,K,M,1)-W(I-1,J,K,M,1)
        B=W(I+1,J,K,M,1)-W(I,J,K,M,1)
        S(I,J,K,M,1)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,2)-W(I-1,J,K,M,2)
        B=W(I+1,J,K,M,2)-W(I,J,K,M,2)
        S(I,J,K,M,2)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,3)-W(I-1,J,K,M,3)
        B=W(I+1,J,K,M,3)-W(I,J,K,M,3)
        S(I,J,K,M,3)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,4)-W(I-1,J,K,M,4)
        B=W(I+1,J,K,M,4)-W(I,J,K,M,4)
        S(I,J,K,M,4)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,5)-W(I-1,J,K,M,5)
        B=W(I+1,J,K,M,5)-W(I,J,K,M,5)
        S(I,J,K,M,5)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
  100 CONTINUE
C     RUSANOV'S FLUX BETWEEN THE STATES ON EACH SIDE OF THE FACE.
C$XEV KERNEL
      DO 200 M=1,MN
      DO 200 K=1,KN
      DO 200 J=1,JN
      DO 200 L=LSTART,LEND
        II1=IS(L)
        IIF=IT(L)
      DO 200 I=II1,IIF
        RL=W(I,J,K,M,1)+0.5D0*S(I,J,K,M,1)
        RR=W(I+1,J,K,M,1)-0.5D0*S(I+1,J,K,M,1)
        UL=W(I,J,K,M,2)+0.5D0*S(I,J,K,M,2)
        UR=W(I+1,J,K,M,2)-0.5D0*S(I+1,J,K,M,2)
        VL=W(I,J,K,M,3)+0.5D0*S(I,J,K,M,3)
        VR=W(I+1,J,K,M,3)-0.5D0*S(I+1,J,K,M,3)
        WL=W(I,J,K,M,4)+0.5D0*S(I,J,K,M,4)
        WR=W(I+1,J,K,M,4)-0.5D0*S(I+1,J,K,M,4)
        PL=W(I,J,K,M,5)+0.5D0*S(I,J,K,M,5)
        PR=W(I+1,J,K,M,5)-0.5D0*S(I+1,J,K,M,5)
        EL=PL/GM1+0.5D0*RL*(UL*UL+VL*VL+WL*WL)
        ER=PR/GM1+0.5D0*RR*(UR*UR+VR*VR+WR*WR)
        C=MAX(ABS(UL)+SQRT(GAM*PL/RL),ABS(UR)+SQRT(GAM*PR/RR))
        GL=RL*(UL+C)
        GR=RR*(UR-C)
        F(I,J,K,M,1)=0.5D0*(GL+GR)
        F(I,J,K,M,2)=0.5D0*(GL*UL+GR*UR+PL+PR)
        F(I,J,K,M,3)=0.5D0*(GL*VL+GR*VR)
        F(I,J,K,M,4)=0.5D0*(GL*WL+GR*WR)
        F(I,J,K,M,5)=0.5D0*(EL*(UL+C)+ER*(UR-C)+PL*UL+PR*UR)
  200 CONTINUE
C     THIN-LAYER STRESSES AND HEAT CONDUCTION.
C$XEV KERNEL
      DO 300 M=1,MN
      DO 300 K=1,KN
      DO 300 J=1,JN
      DO 300 L=LSTART,LEND
        II1=IS(L)
        IIF=IT(L)
        RH=1.D0/DX(L)
      DO 300 I=II1,IIF
        A=0.5D0*(VIS(I,J,K,M)+VIS(I+1,J,K,M))*RH
        TU=A*(W(I+1,J,K,M,2)-W(I,J,K,M,2))*4.D0/3.D0
        TV=A*(W(I+1,J,K,M,3)-W(I,J,K,M,3))
        TW=A*(W(I+1,J,K,M,4)-W(I,J,K,M,4))
        TT=A*(T(I+1,J,K,M)-T(I,J,K,M))/(GM1*PRANDT)
        F(I,J,K,M,2)=F(I,J,K,M,2)-TU
        F(I,J,K,M,3)=F(I,J,K,M,3)-TV
        F(I,J,K,M,4)=F(I,J,K,M,4)-TW
        F(I,J,K,M,5)=F(I,J,K,M,5)-TT-0.5D0*TU
     &      *(W(I,J,K,M,2)+W(I+1,J,K,M,2))-0.5D0*TV
     &      *(W(I,J,K,M,3)+W(I+1,J,K,M,3))-0.5D0*TW
     &      *(W(I,J,K,M,4)+W(I+1,J,K,M,4))
  300 CONTINUE
C$XEV KERNEL
      DO 400 M=1,MN
      DO 400 K=1,KN
      DO 400 J=1,JN
      DO 400 L=LSTART,LEND
        RH=1.D0/DX(L)
      DO 400 I=IS(L)+1,IT(L)
        R(I,J,K,M,1)=R(I,J,K,M,1)-(F(I,J,K,M,1)-F(I-1,J,K,M,1))*RH
        R(I,J,K,M,2)=R(I,J,K,M,2)-(F(I,J,K,M,2)-F(I-1,J,K,M,2))*RH
        R(I,J,K,M,3)=R(I,J,K,M,3)-(F(I,J,K,M,3)-F(I-1,J,K,M,3))*RH
        R(I,J,K,M,4)=R(I,J,K,M,4)-(F(I,J,K,M,4)-F(I-1,J,K,M,4))*RH
        R(I,J,K,M,5)=R(I,J,K,M,5)-(F(I,J,K,M,5)-F(I-1,J,K,M,5))*RH
  400 CONTINUE
      RETURN
      END
C
      SUBROUTINE FLUXJ
C     ADDS THE PITCHWISE FLUXES TO R.
      USE ARRAYS
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
C     VAN ALBADA'S LIMITED SLOPES.
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=0,JN+1
      DO 100 L=LSTART,LEND
      DO 100 I=IS(L)+1,IT(L)
        A=W(I,J,K,M,1)-W(I,J-1,K,M,1)
        B=W(I,J+1,K,M,1)-W(I,J,K,M,1)
        S(I,J,K,M,1)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,2)-W(I,J-1,K,M,2)
        B=W(I,J+1,K,M,2)-W(I,J,K,M,2)
        S(I,J,K,M,2)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,3)-W(I,J-1,K,M,3)
        B=W(I,J+1,K,M,3)-W(I,J,K,M,3)
        S(I,J,K,M,3)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,4)-W(I,J-1,K,M,4)
        B=W(I,J+1,K,M,4)-W(I,J,K,M,4)
        S(I,J,K,M,4)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,5)-W(I,J-1,K,M,5)
        B=W(I,J+1,K,M,5)-W(I,J,K,M,5)
        S(I,J,K,M,5)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
  100 CONTINUE
C     RUSANOV'S FLUX BETWEEN THE STATES ON EACH SIDE OF THE FACE.
C$XEV KERNEL
      DO 200 M=1,MN
      DO 200 K=1,KN
      DO 200 J=0,JN
      DO 200 L=LSTART,LEND
      DO 200 I=IS(L)+1,IT(L)
        RL=W(I,J,K,M,1)+0.5D0*S(I,J,K,M,1)
        RR=W(I,J+1,K,M,1)-0.5D0*S(I,J+1,K,M,1)
        UL=W(I,J,K,M,2)+0.5D0*S(I,J,K,M,2)
        UR=W(I,J+1,K,M,2)-0.5D0*S(I,J+1,K,M,2)
        VL=W(I,J,K,M,3)+0.5D0*S(I,J,K,M,3)
        VR=W(I,J+1,K,M,3)-0.5D0*S(I,J+1,K,M,3)
        WL=W(I,J,K,M,4)+0.5D0*S(I,J,K,M,4)
        WR=W(I,J+1,K,M,4)-0.5D0*S(I,J+1,K,M,4)
        PL=W(I,J,K,M,5)+0.5D0*S(I,J,K,M,5)
        PR=W(I,J+1,K,M,5)-0.5D0*S(I,J+1,K,M,5)
        EL=PL/GM1+0.5D0*RL*(UL*UL+VL*VL+WL*WL)
        ER=PR/GM1+0.5D0*RR*(UR*UR+VR*VR+WR*WR)
        C=MAX(ABS(VL)+SQRT(GAM*PL/RL),ABS(VR)+SQRT(GAM*PR/RR))
        GL=RL*(VL+C)
        GR=RR*(VR-C)
        F(I,J,K,M,1)=0.5D0*(GL+GR)
        F(I,J,K,M,2)=0.5D0*(GL*UL+GR*UR)
        F(I,J,K,M,3)=0.5D0*(GL*VL+GR*VR+PL+PR)
        F(I,J,K,M,4)=0.5D0*(GL*WL+GR*WR)
        F(I,J,K,M,5)=0.5D0*(EL*(VL+C)+ER*(VR-C)+PL*VL+PR*VR)
  200 CONTINUE
C     THIN-LAYER STRESSES AND HEAT CONDUCTION.
C$XEV KERNEL
      DO 300 M=1,MN
      DO 300 K=1,KN
      DO 300 J=0,JN
      DO 300 L=LSTART,LEND
        RH=1.D0/DY
      DO 300 I=IS(L)+1,IT(L)
        A=0.5D0*(VIS(I,J,K,M)+VIS(I,J+1,K,M))*RH
        TU=A*(W(I,J+1,K,M,2)-W(I,J,K,M,2))
        TV=A*(W(I,J+1,K,M,3)-W(I,J,K,M,3))*4.D0/3.D0
        TW=A*(W(I,J+1,K,M,4)-W(I,J,K,M,4))
        TT=A*(T(I,J+1,K,M)-T(I,J,K,M))/(GM1*PRANDT)
        F(I,J,K,M,2)=F(I,J,K,M,2)-TU
        F(I,J,K,M,3)=F(I,J,K,M,3)-TV
        F(I,J,K,M,4)=F(I,J,K,M,4)-TW
        F(I,J,K,M,5)=F(I,J,K,M,5)-TT-0.5D0*TU
     &      *(W(I,J,K,M,2)+W(I,J+1,K,M,2))-0.5D0*TV
     &      *(W(I,J,K,M,3)+W(I,J+1,K,M,3))-0.5D0*TW
     &      *(W(I,J,K,M,4)+W(I,J+1,K,M,4))
  300 CONTINUE
C$XEV KERNEL
      DO 400 M=1,MN
      DO 400 K=1,KN
      DO 400 J=1,JN
      DO 400 L=LSTART,LEND
        RH=1.D0/DY
      DO 400 I=IS(L)+1,IT(L)
        R(I,J,K,M,1)=R(I,J,K,M,1)-(F(I,J,K,M,1)-F(I,J-1,K,M,1))*RH
        R(I,J,K,M,2)=R(I,J,K,M,2)-(F(I,J,K,M,2)-F(I,J-1,K,M,2))*RH
        R(I,J,K,M,3)=R(I,J,K,M,3)-(F(I,J,K,M,3)-F(I,J-1,K,M,3))*RH
        R(I,J,K,M,4)=R(I,J,K,M,4)-(F(I,J,K,M,4)-F(I,J-1,K,M,4))*RH
        R(I,J,K,M,5)=R(I,J,K,M,5)-(F(I,J,K,M,5)-F(I,J-1,K,M,5))*RH
  400 CONTINUE
      RETURN
      END
C
      SUBROUTINE FLUXK
C     ADDS THE SPANWISE FLUXES TO R.
      USE ARRAYS
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
C     VAN ALBADA'S LIMITED SLOPES.
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=0,KN+1
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
      DO 100 I=IS(L)+1,IT(L)
        A=W(I,J,K,M,1)-W(I,J,K-1,M,1)
        B=W(I,J,K+1,M,1)-W(I,J,K,M,1)
        S(I,J,K,M,1)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,2)-W(I,J,K-1,M,2)
        B=W(I,J,K+1,M,2)-W(I,J,K,M,2)
        S(I,J,K,M,2)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,3)-W(I,J,K-1,M,3)
        B=W(I,J,K+1,M,3)-W(I,J,K,M,3)
        S(I,J,K,M,3)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,4)-W(I,J,K-1,M,4)
        B=W(I,J,K+1,M,4)-W(I,J,K,M,4)
        S(I,J,K,M,4)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
        A=W(I,J,K,M,5)-W(I,J,K-1,M,5)
        B=W(I,J,K+1,M,5)-W(I,J,K,M,5)
        S(I,J,K,M,5)=MAX(A*B,0.D0)*(A+B)/(A*A+B*B+1.D-12)
  100 CONTINUE
C     RUSANOV'S FLUX BETWEEN THE STATES ON EACH SIDE OF THE FACE.
C$XEV KERNEL
      DO 200 M=1,MN
      DO 200 K=0,KN
      DO 200 J=1,JN
      DO 200 L=LSTART,LEND
      DO 200 I=IS(L)+1,IT(L)
        RL=W(I,J,K,M,1)+0.5D0*S(I,J,K,M,1)
        RR=W(I,J,K+1,M,1)-0.5D0*S(I,J,K+1,M,1)
        UL=W(I,J,K,M,2)+0.5D0*S(I,J,K,M,2)
        UR=W(I,J,K+1,M,2)-0.5D0*S(I,J,K+1,M,2)
        VL=W(I,J,K,M,3)+0.5D0*S(I,J,K,M,3)
        VR=W(I,J,K+1,M,3)-0.5D0*S(I,J,K+1,M,3)
        WL=W(I,J,K,M,4)+0.5D0*S(I,J,K,M,4)
        WR=W(I,J,K+1,M,4)-0.5D0*S(I,J,K+1,M,4)
        PL=W(I,J,K,M,5)+0.5D0*S(I,J,K,M,5)
        PR=W(I,J,K+1,M,5)-0.5D0*S(I,J,K+1,M,5)
        EL=PL/GM1+0.5D0*RL*(UL*UL+VL*VL+WL*WL)
        ER=PR/GM1+0.5D0*RR*(UR*UR+VR*VR+WR*WR)
        C=MAX(ABS(WL)+SQRT(GAM*PL/RL),ABS(WR)+SQRT(GAM*PR/RR))
        GL=RL*(WL+C)
        GR=RR*(WR-C)
        F(I,J,K,M,1)=0.5D0*(GL+GR)
        F(I,J,K,M,2)=0.5D0*(GL*UL+GR*UR)
        F(I,J,K,M,3)=0.5D0*(GL*VL+GR*VR)
        F(I,J,K,M,4)=0.5D0*(GL*WL+GR*WR+PL+PR)
        F(I,J,K,M,5)=0.5D0*(EL*(WL+C)+ER*(WR-C)+PL*WL+PR*WR)
  200 CONTINUE
C     THIN-LAYER STRESSES AND HEAT CONDUCTION.
C$XEV KERNEL
      DO 300 M=1,MN
      DO 300 K=0,KN
      DO 300 J=1,JN
      DO 300 L=LSTART,LEND
        RH=1.D0/DZ
      DO 300 I=IS(L)+1,IT(L)
        A=0.5D0*(VIS(I,J,K,M)+VIS(I,J,K+1,M))*RH
        TU=A*(W(I,J,K+1,M,2)-W(I,J,K,M,2))
        TV=A*(W(I,J,K+1,M,3)-W(I,J,K,M,3))
        TW=A*(W(I,J,K+1,M,4)-W(I,J,K,M,4))*4.D0/3.D0
        TT=A*(T(I,J,K+1,M)-T(I,J,K,M))/(GM1*PRANDT)
        F(I,J,K,M,2)=F(I,J,K,M,2)-TU
        F(I,J,K,M,3)=F(I,J,K,M,3)-TV
        F(I,J,K,M,4)=F(I,J,K,M,4)-TW
        F(I,J,K,M,5)=F(I,J,K,M,5)-TT-0.5D0*TU
     &      *(W(I,J,K,M,2)+W(I,J,K+1,M,2))-0.5D0*TV
     &      *(W(I,J,K,M,3)+W(I,J,K+1,M,3))-0.5D0*TW
     &      *(W(I,J,K,M,4)+W(I,J,K+1,M,4))
  300 CONTINUE
C$XEV KERNEL
      DO 400 M=1,MN
      DO 400 K=1,KN
      DO 400 J=1,JN
      DO 400 L=LSTART,LEND
        RH=1.D0/DZ
      DO 400 I=IS(L)+1,IT(L)
        R(I,J,K,M,1)=R(I,J,K,M,1)-(F(I,J,K,M,1)-F(I,J,K-1,M,1))*RH
        R(I,J,K,M,2)=R(I,J,K,M,2)-(F(I,J,K,M,2)-F(I,J,K-1,M,2))*RH
        R(I,J,K,M,3)=R(I,J,K,M,3)-(F(I,J,K,M,3)-F(I,J,K-1,M,3))*RH
        R(I,J,K,M,4)=R(I,J,K,M,4)-(F(I,J,K,M,4)-F(I,J,K-1,M,4))*RH
        R(I,J,K,M,5)=R(I,J,K,M,5)-(F(I,J,K,M,5)-F(I,J,K-1,M,5))*RH
  400 CONTINUE
      RETURN
      END
