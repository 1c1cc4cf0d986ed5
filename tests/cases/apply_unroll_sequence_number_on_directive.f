! A sequence number in columns 73-80 of the directive is no clause.
C$xev loop unroll(2)                                                    P0000010
      DO 10 I=1,5                                                       P0000020
   10 PRINT *, I                                                        P0000030
      END                                                               P0000040
