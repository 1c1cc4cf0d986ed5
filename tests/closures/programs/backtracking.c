/* N queens. A callee undoes its callers' moves, steals half of the oldest loop's range, and redoes them. */
#include <stdio.h>

enum { N = 8 };
static int steps, stolen;
static struct task { int row, from, to, columns[N]; } tasks[4096];
static int task_count;

static int is_free(const int *columns, int row, int column)
{
    for (int r = 0; r < row; r++)
        if (columns[r] == column || columns[r] - r == column - row || columns[r] + r == column + row)
            return 0;
    return 1;
}

static int search(int share closure (void), int *columns, int row, int from, int to)
{
    int found = 0, column = from;

    int share_here closure (void)
    {
        int placed = columns[row], is_shared;
        columns[row] = -100;
        is_shared = share && share();
        if (!is_shared && to - column > 1) {
            struct task *task = &tasks[task_count++];
            task->row = row, task->to = to;
            task->from = to = column + 1 + (to - column - 1) / 2;
            for (int r = 0; r < N; r++)
                task->columns[r] = columns[r];
            is_shared = 1;
        }
        columns[row] = placed;
        return is_shared;
    }

    if (row == N)
        return 1;
    if (++steps % 37 == 0 && share)
        stolen += share();
    for (; column < to; column++)
        if (is_free(columns, row, column)) {
            columns[row] = column;
            found += search(share_here, columns, row + 1, 0, N);
        }
    return found;
}

#pragma xev proc lift
int main(void)
{
    int total = 0;
    tasks[task_count++] = (struct task){0, 0, N, {0}};
    while (task_count) {
        struct task task = tasks[--task_count];
        total += search(NULL, task.columns, task.row, task.from, task.to);
    }
    printf("%d solutions, %d tasks stolen\n", total, stolen);
    return total != 92 || !stolen;
}
