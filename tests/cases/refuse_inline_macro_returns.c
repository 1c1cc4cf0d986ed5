/* refused: may jump or return */
#define CHECK(c) do { if (!(c)) return; } while (0)
static void set(int *p) { CHECK(p); *p = 0; }
int main(void) {
#pragma xev proc inline
  set(0);
  return 0;
}
