! A DATA statement in a loop that needs no leftover loop must stay.
!$xev loop unroll(2)
      DO 10 I = 1, 4
      DATA K /5/
      PRINT *, I, K
 10   CONTINUE
      END
