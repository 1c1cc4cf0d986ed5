/* A generic tree walk. Each node costs two indirect calls, until the walk is cloned for its callbacks. */
#include <stdio.h>
#include <stdlib.h>

struct tree {
  struct tree *left, *right;
  long value, sum;
};
typedef void visitor(struct tree *node, long *total);

static void walk(struct tree *node, int depth, visitor *pre, visitor *post, long *total)
{
  if (pre)
    pre(node, total);
  if (node->left)
    walk(node->left, depth + 1, pre, post, total);
  if (node->right)
    walk(node->right, depth + 1, pre, post, total);
  if (post)
    post(node, total);
  *total += depth;
}

static void count(struct tree *node, long *total) { *total += node->value; }
static void mark(struct tree *node, long *total) { node->sum = *total; }
static void release(struct tree *node, long *total) { *total -= node->sum; free(node); }

static struct tree *grow(int height)
{
  struct tree *node = calloc(1, sizeof *node);
  node->value = height;
  if (height > 0) {
    node->left = grow(height - 1);
    node->right = grow(height - 1);
  }
  return node;
}

int main(int argc, char **argv)
{
  int rounds = argc > 1 ? atoi(argv[1]) : 3;
  struct tree *root = grow(10);
  long total = 0;
  for (int round = 0; round < rounds; round++) {
#pragma xev proc clone
    walk(root, 0, count, mark, &total);
  }
  walk(root, 0, NULL, release, &total);
  printf("%ld\n", total);
  return 0;
}
