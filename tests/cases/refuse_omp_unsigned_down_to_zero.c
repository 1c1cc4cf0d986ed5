/* refused: never falls below 0 */
void clear(unsigned n, int *a) {
#pragma xev omp parallel
  for (unsigned i = n; i >= 0; i--) a[i] = 0;
}
