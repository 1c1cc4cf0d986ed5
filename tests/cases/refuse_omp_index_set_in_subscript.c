/* refused: count[bin] */
void tally(int n, const int *restrict list, int (*restrict last)[8], double *restrict count) {
  int bin;
#pragma xev omp parallel
  for (int i = 0; i < n; i++) {
    last[i][bin = list[i]] = i;
    count[bin] = count[bin] / 2 + i;
  }
}
