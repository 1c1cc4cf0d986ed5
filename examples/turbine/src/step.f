      SUBROUTINE START
C     A UNIFORM AXIAL FLOW, WITH A HOT STREAK IN THE FIRST PASSAGE.
      INCLUDE 'turbine.inc'
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
        STREAK=0.D0
        IF (M.EQ.1) STREAK=3.D0/DBLE(L*(JN*KN)**2)
      DO 100 I=IS(L)+1,IT(L)
        RHO=1.D0-STREAK*DBLE(J*(JN+1-J)*K*(KN+1-K))
        Q(I,J,K,M,1)=RHO
        Q(I,J,K,M,2)=RHO*UIN
        Q(I,J,K,M,3)=0.D0
        Q(I,J,K,M,4)=0.D0
        Q(I,J,K,M,5)=PIN/GM1+0.5D0*RHO*UIN*UIN
  100 CONTINUE
C$XEV KERNEL
      DO 200 M=1,MN
      DO 200 K=1,KN
      DO 200 J=1,JN
      DO 200 L=LSTART,LEND
        II1=IS(L)
        IIF=IT(L)
      DO 200 I=II1,IIF
        THRU(I,J,K,M)=0.D0
  200 CONTINUE
      RETURN
      END
C
      SUBROUTINE KEEP
C     KEEPS THE STATE AT THE START OF A STEP.
      INCLUDE 'turbine.inc'
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
      DO 100 I=IS(L)+1,IT(L)
        Q0(I,J,K,M,1)=Q(I,J,K,M,1)
        Q0(I,J,K,M,2)=Q(I,J,K,M,2)
        Q0(I,J,K,M,3)=Q(I,J,K,M,3)
        Q0(I,J,K,M,4)=Q(I,J,K,M,4)
        Q0(I,J,K,M,5)=Q(I,J,K,M,5)
  100 CONTINUE
      RETURN
      END
C
      SUBROUTINE PRIMS
C     THE PRIMITIVE VARIABLES.
      INCLUDE 'turbine.inc'
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
      DO 100 I=IS(L)+1,IT(L)
        W(I,J,K,M,1)=Q(I,J,K,M,1)
        W(I,J,K,M,2)=Q(I,J,K,M,2)/Q(I,J,K,M,1)
        W(I,J,K,M,3)=Q(I,J,K,M,3)/Q(I,J,K,M,1)
        W(I,J,K,M,4)=Q(I,J,K,M,4)/Q(I,J,K,M,1)
        EK=Q(I,J,K,M,2)*W(I,J,K,M,2)+Q(I,J,K,M,3)*W(I,J,K,M,3)
     &      +Q(I,J,K,M,4)*W(I,J,K,M,4)
        W(I,J,K,M,5)=GM1*(Q(I,J,K,M,5)-0.5D0*EK)
  100 CONTINUE
      RETURN
      END
C
      SUBROUTINE VISCOS
C     THE TEMPERATURE, AND SUTHERLAND'S VISCOSITY, WHEREVER A FACE NEEDS
C     THEM.
      INCLUDE 'turbine.inc'
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
        II1=IS(L)
        IIF=IT(L)+1
      DO 100 I=II1,IIF
        TT=GAM*W(I,J,K,M,5)/W(I,J,K,M,1)
        T(I,J,K,M)=TT
        VIS(I,J,K,M)=1.38D0*TT*SQRT(TT)/((TT+0.38D0)*REYN)
  100 CONTINUE
C     THE CORNERS HAVE NO VALUES, SO THE SIDES ARE DONE APART.
C$XEV KERNEL
      DO 200 M=1,MN
      DO 200 K=1,KN
      DO 200 J=1,NG
      DO 200 L=LSTART,LEND
      DO 200 I=IS(L)+1,IT(L)
        TT=GAM*W(I,1-J,K,M,5)/W(I,1-J,K,M,1)
        T(I,1-J,K,M)=TT
        VIS(I,1-J,K,M)=1.38D0*TT*SQRT(TT)/((TT+0.38D0)*REYN)
        TT=GAM*W(I,JN+J,K,M,5)/W(I,JN+J,K,M,1)
        T(I,JN+J,K,M)=TT
        VIS(I,JN+J,K,M)=1.38D0*TT*SQRT(TT)/((TT+0.38D0)*REYN)
  200 CONTINUE
C$XEV KERNEL
      DO 300 M=1,MN
      DO 300 K=1,NG
      DO 300 J=1,JN
      DO 300 L=LSTART,LEND
      DO 300 I=IS(L)+1,IT(L)
        T(I,J,1-K,M)=T(I,J,K,M)
        T(I,J,KN+K,M)=T(I,J,KN+1-K,M)
        VIS(I,J,1-K,M)=VIS(I,J,K,M)
        VIS(I,J,KN+K,M)=VIS(I,J,KN+1-K,M)
  300 CONTINUE
      RETURN
      END
C
      SUBROUTINE TSTEP(DT)
C     THE TIME STEP THAT THE FASTEST WAVE ALLOWS.
      INCLUDE 'turbine.inc'
      RATE=0.D0
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
        RH=1.D0/DX(L)
      DO 100 I=IS(L)+1,IT(L)
        C=SQRT(GAM*W(I,J,K,M,5)/W(I,J,K,M,1))
        A=(ABS(W(I,J,K,M,2))+C)*RH+(ABS(W(I,J,K,M,3))+C)/DY
     &      +(ABS(W(I,J,K,M,4))+C)/DZ
        RATE=MAX(RATE,A)
  100 CONTINUE
      DT=CFL/RATE
      RETURN
      END
C
      SUBROUTINE BLADES
C     STARTS R WITH THE FORCE THAT TURNS THE FLOW ALONG THE BLADES,
C     WHICH FILL THE MIDDLE HALF OF A ROW.  A MOVING ROW TAKES WORK FROM
C     THE FLOW.
      INCLUDE 'turbine.inc'
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
      DO 100 I=IS(L)+1,IT(L)
        R(I,J,K,M,1)=0.D0
        R(I,J,K,M,2)=0.D0
        R(I,J,K,M,3)=0.D0
        R(I,J,K,M,4)=0.D0
        R(I,J,K,M,5)=0.D0
  100 CONTINUE
C$XEV KERNEL
      DO 200 M=1,MN
      DO 200 K=1,KN
      DO 200 J=1,JN
      DO 200 L=LSTART,LEND
        II1=IS(L)+1+(IT(L)-IS(L))/4
        IIF=IT(L)-(IT(L)-IS(L))/4
        SLOPE=TURN(L)
        UB=SPEED(L)*(1.D0+0.02D0*DBLE(K))
      DO 200 I=II1,IIF
        SLIP=W(I,J,K,M,3)-UB-SLOPE*W(I,J,K,M,2)
        FY=-4.D0*W(I,J,K,M,1)*SLIP/(1.D0+SLOPE*SLOPE)
        R(I,J,K,M,2)=-SLOPE*FY
        R(I,J,K,M,3)=FY
        R(I,J,K,M,5)=UB*FY
  200 CONTINUE
      RETURN
      END
C
      SUBROUTINE TALLY(DT)
C     ADDS UP THE AXIAL MASS FLUX, WHICH FLUXI HAS JUST LEFT IN F.
      INCLUDE 'turbine.inc'
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
        II1=IS(L)
        IIF=IT(L)
      DO 100 I=II1,IIF
        THRU(I,J,K,M)=THRU(I,J,K,M)+0.5D0*DT*F(I,J,K,M,1)
  100 CONTINUE
      RETURN
      END
C
      SUBROUTINE UPDATE(DT,OLD)
C     ONE STAGE OF HEUN'S METHOD.  OLD IS THE WEIGHT OF THE KEPT STATE.
      INCLUDE 'turbine.inc'
C$XEV KERNEL
      DO 100 M=1,MN
      DO 100 K=1,KN
      DO 100 J=1,JN
      DO 100 L=LSTART,LEND
      DO 100 I=IS(L)+1,IT(L)
        Q(I,J,K,M,1)=OLD*Q0(I,J,K,M,1)+(1.D0-OLD)
     &      *(Q(I,J,K,M,1)+DT*R(I,J,K,M,1))
        Q(I,J,K,M,2)=OLD*Q0(I,J,K,M,2)+(1.D0-OLD)
     &      *(Q(I,J,K,M,2)+DT*R(I,J,K,M,2))
        Q(I,J,K,M,3)=OLD*Q0(I,J,K,M,3)+(1.D0-OLD)
     &      *(Q(I,J,K,M,3)+DT*R(I,J,K,M,3))
        Q(I,J,K,M,4)=OLD*Q0(I,J,K,M,4)+(1.D0-OLD)
     &      *(Q(I,J,K,M,4)+DT*R(I,J,K,M,4))
        Q(I,J,K,M,5)=OLD*Q0(I,J,K,M,5)+(1.D0-OLD)
     &      *(Q(I,J,K,M,5)+DT*R(I,J,K,M,5))
  100 CONTINUE
      RETURN
      END
