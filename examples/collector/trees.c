/* `trees CELLS KEYS ROUNDS` grows persistent search trees, in which each insertion copies a path. */
#include <stdio.h>
#include <stdlib.h>

#include "heap.h"

static cell *insert(void scan closure (mover), cell *tree, long key)
{
    cell *branch = NULL;

    void scan_here closure (mover moved)
    {
        tree = moved(tree);
        scan(moved);
    }

    if (!tree)
        return make(scan, key, NULL, NULL);
    if (key == tree->value)
        return make(scan, key, tree->left, tree->right);
    if (key < tree->value) {
        branch = insert(scan_here, tree->left, key);
        return make(scan, tree->value, branch, tree->right);
    }
    branch = insert(scan_here, tree->right, key);
    return make(scan, tree->value, tree->left, branch);
}

static unsigned long digest(const cell *tree)
{
    return tree ? digest(tree->left) * 31 + digest(tree->right) * 7 + tree->value : 1;
}

static unsigned long grow(long keys, unsigned long seed)
{
    unsigned long total = 0;
    cell *tree = NULL, *earlier = NULL;

    void scan closure (mover moved)
    {
        tree = moved(tree);
        earlier = moved(earlier);
    }

    heap_clear();
    for (int done = 0; done < 5000; done++) {
        seed = (seed * 1103515245 + 12345) % 2147483648;
        tree = insert(scan, tree, (long)(seed >> 8) % keys);
        if (done % 1000 == 0) {
            total += digest(earlier);
            earlier = tree;
        }
    }
    return total + digest(tree);
}

#pragma xev closures
int main(int argc, char **argv)
{
    long keys = argc > 3 ? atol(argv[2]) : 100, rounds = argc > 3 ? atol(argv[3]) : 1;
    unsigned long total = 0;

    heap_start(argc > 3 ? atol(argv[1]) : 300);
    while (rounds--)
        total += grow(keys, rounds);
    printf("digest %lu after %ld collections\n", total % 1000000, heap_collections());
    return 0;
}
