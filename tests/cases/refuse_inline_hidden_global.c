/* refused: get uses g, which another g hides here */
int g = 1;
static int get(void) { return g; }
int main(void) {
  int g = 0;
#pragma xev proc inline
  return get() - 1 + g;
}
