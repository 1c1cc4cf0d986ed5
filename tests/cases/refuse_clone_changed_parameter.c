/* refused: no constant argument */
static int sum(int n) { int s = 0; while (n--) s += n; return s; }
int main(void) {
#pragma xev proc clone
  return sum(1);
}
