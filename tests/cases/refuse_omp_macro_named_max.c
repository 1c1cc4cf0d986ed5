/* refused: the macro max would replace that word */
#include <stdio.h>
#define max 100
int main(void) {
  int largest = 0;
#pragma xev omp parallel
  for (int i = 0; i < max; i++)
    if (i * i % 17 > largest) largest = i * i % 17;
  printf("%d\n", largest);
}
