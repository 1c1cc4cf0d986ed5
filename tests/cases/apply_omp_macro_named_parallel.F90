PROGRAM SQUARES
  IMPLICIT NONE
  INTEGER :: I, T, A(40)
#ifdef PARALLEL
  PRINT *, 'with ranks'
#endif
  !$xev omp parallel
  DO I = 1, 40
    T = I*I
    A(I) = T
  END DO
  PRINT *, A
END PROGRAM
