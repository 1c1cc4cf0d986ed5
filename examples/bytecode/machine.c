/* A stack machine, and two programs for it. `machine N` runs them up to N. */
#include <stdio.h>
#include <stdlib.h>

enum opcode { HALT, PUSH, LOAD, STORE, ADD, SUBTRACT, MULTIPLY, HALVE, IS_ODD, LESS, JUMP, JUMP_UNLESS, PRINT };

static int run(const unsigned char *code, long limit)
{
    long stack[16], variables[8] = {limit};
    long *top = stack;
    const unsigned char *pc = code;

#pragma xev interpreter
    for (;;) {
        switch (*pc++) {
        case HALT:
            return 0;
        case PUSH:
            *++top = *pc++;
            break;
        case LOAD:
            *++top = variables[*pc++];
            break;
        case STORE:
            variables[*pc++] = *top--;
            break;
        case SUBTRACT:
            *top = -*top;
            /* fall through */
        case ADD:
            top--;
            *top += top[1];
            break;
        case MULTIPLY:
            top--;
            *top *= top[1];
            break;
        case HALVE:
            *top >>= 1;
            break;
        case IS_ODD:
            *top &= 1;
            break;
        case LESS:
            top--;
            *top = *top < top[1];
            break;
        case JUMP:
            pc = code + *pc;
            break;
        case JUMP_UNLESS:
            if (*top--) {
                pc++;
                break;
            }
            pc = code + *pc;
            break;
        case PRINT:
            printf("%ld\n", *top--);
            break;
        default:
            printf("no opcode %d at %d\n", pc[-1], (int)(pc - code - 1));
            return 1;
        }
    }
}

enum variable { LIMIT, I, J, TOTAL };

/* The steps of all Collatz sequences that start below the limit. */
static const unsigned char collatz[] = {
    /*  0 */ LOAD, I, LOAD, LIMIT, LESS, JUMP_UNLESS, 58,
    /*  7 */ LOAD, I, STORE, J,
    /* 11 */ PUSH, 1, LOAD, J, LESS, JUMP_UNLESS, 49,
    /* 18 */ LOAD, TOTAL, PUSH, 1, ADD, STORE, TOTAL,
    /* 25 */ LOAD, J, IS_ODD, JUMP_UNLESS, 42,
    /* 30 */ LOAD, J, PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, J, JUMP, 11,
    /* 42 */ LOAD, J, HALVE, STORE, J, JUMP, 11,
    /* 49 */ LOAD, I, PUSH, 1, ADD, STORE, I, JUMP, 0,
    /* 58 */ LOAD, TOTAL, PRINT, HALT,
};

/* The sum of i - j for each i below the limit and j below 100. It ends on an opcode that does not exist. */
static const unsigned char differences[] = {
    /*  0 */ LOAD, I, LOAD, LIMIT, LESS, JUMP_UNLESS, 46,
    /*  7 */ PUSH, 0, STORE, J,
    /* 11 */ LOAD, J, PUSH, 100, LESS, JUMP_UNLESS, 37,
    /* 18 */ LOAD, TOTAL, LOAD, I, LOAD, J, SUBTRACT, ADD, STORE, TOTAL,
    /* 28 */ LOAD, J, PUSH, 1, ADD, STORE, J, JUMP, 11,
    /* 37 */ LOAD, I, PUSH, 1, ADD, STORE, I, JUMP, 0,
    /* 46 */ LOAD, TOTAL, PRINT, 200,
};

int main(int argc, char **argv)
{
    long limit = argc > 1 ? atol(argv[1]) : 1000;
    return run(collatz, limit) != 0 || run(differences, limit) != 1;
}
