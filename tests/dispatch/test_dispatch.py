import re
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "bytecode"
PROGRAM = """\
#include <assert.h>
#include <stdio.h>
enum {{ A, B, C, D = 7, FAR = 1000, HUGE = 1 << 20, MINUS = -3 }};
#define NEXT break
#define SHIFTED 1 << 3
#define FETCH() {{ if (n > 400) total++; op = code[n++]; }}
static int code[600];
static void note(int *value) {{ printf("%d ", *value); }}
int main(void)
{{
    static const int kinds[] = {{A, B, A, B, C, D, A, FAR, HUGE, MINUS, 5, 8, 256, 257, -1, 'x', A, A}};
    unsigned total = 1, seed = 1;
    int n, op = 0;
    for (n = 0; n < 600; n++)
        code[n] = kinds[(seed = seed * 1103515245 + 12345) / 65536 % 18];
    n = 0;
{loop}
    printf("%u %d %d\\n", total, n, op);
    return 0;
}}
"""
ARMS = """
        case A: total = total * 3 + 1; break;
        case C: total ^= 5; /* fall through */
        case B: if (total & 1) continue; total += n; break;
        default: total = total * 7 + 2;
        case D: case FAR: total += 11; if (total & 2) NEXT; total *= 5; NEXT;
        case HUGE: for (int k = 0; k < 5; k++) { if (k == 1) continue; if (k == 3) break; total += k; } break;
        case MINUS: switch (total & 1) { case 0: total++; break; default: continue; } total *= 9; break;
        case SHIFTED: { int n = 4; total += n; if (total & 4) break; total++; break; }
        case 'x': total -= 3;
"""
LOOPS = {
    "for": f"for (; n < 500; n++, total++) {{ switch (code[n]) {{ {ARMS} }} total = total * 3 + 1; }}",
    "while": f"while (n < 500) switch (op = code[n++]) {{ {ARMS} }}",
    "do": f"do {{ FETCH(); assert(n > 0); switch (op) {{ {ARMS} }} total += 2; }} while (n < 500);",
    "break around the switch": f"""for (;;) {{
        if (n >= 500) break;
        static int trips;
        const int now = code[n++], twice = 2 * now;
        int unset;
        unset = ++trips;
        if (n % 7 == 0) continue;
        switch (now) {{ {ARMS} }}
        int later = twice + unset;
        total += later;
        if (total % 499 == 0) break;
    }}""",
    "under an if": f"if (total)\nHERE\nwhile (n < 500) switch (code[n++] + 0LL) {{ {ARMS} }} else n = -1;",
    "labels": """while (1) {
    again:
        if (n >= 500) break;
        op = code[n++];
    decode:
        switch (op) {
        case A: total += 3; if (total & 1) goto again; break;
        case C: op = B; goto decode;
        case B: shared: total *= 5; break;
        case D: total++; goto shared;
        case 4 ... 6: total += 17; break;
        case 250 ... 256: total += 19; break;
        }
    }""",
    "state in handlers": """for (; n < 500; n++) switch (code[n]) {
        case A: { int list[n + 1]; list[n] = n; total += list[n]; break; }
        case B: { static int calls; total += ++calls; break; }
        case C: { int kept __attribute__((cleanup(note))) = n; if (n & 1) break; total++; } break;
        case D: if (n & 1) { case FAR: total *= 3; } total++; break;
    }""",
    "scope of a case": """while (n < 500) switch (code[n++]) {
        case A: total++; break;
        case B: total *= 3; break;
        case C: ; int n; n = 2; total += n; break;
        case D: total *= 5; break;
    }""",
    "cpp": """while (n < 500) {
#ifdef TRACE
        int shown = n;
        total += shown;
#endif
        switch ((unsigned)code[n++]) {
        case A: total++;
#ifdef TRACE
            total *= 3;
#endif
            break;
        case B: total *= 5; break;
#ifdef TRACE
        case C: total *= 7; break;
#else
        case D: total *= 9; break;
#endif
        case -1: total ^= 1;
#ifndef TRACE
            break;
#endif
        default: total += 2; break;
        }
    }""",
}
STACKS = [["thread"], ["fuse(A,B)", "fuse(B,A)", "fuse(A,A)", "thread"]]


def write(workspace, loop, *steps):
    directives = "\n".join(f"#pragma xev dispatch {step}" for step in steps)
    loop = loop.replace("HERE", directives) if "HERE" in loop else f"{directives}\n{loop}"
    workspace.write("vm.c", PROGRAM.format(loop=loop))


@pytest.mark.parametrize("steps", STACKS, ids=" ".join)
@pytest.mark.parametrize("name", LOOPS)
def test_results_stay(workspace, name, steps):
    write(workspace, LOOPS[name], *steps)
    output = workspace.transformed("vm.c", builds=[(), ("-DTRACE",)] if name == "cpp" else [()])
    assert ("goto *" in output) == ("thread" in steps)
    assert ("== B)" in output) == ("fuse(A,B)" in steps)
    subprocess.run(["clang", "-fsyntax-only", "-w", "dst/vm.c"], check=True)


@pytest.mark.parametrize("pair", ["C,C", "D,`'x'`", "MINUS,HUGE", "`SHIFTED`,FAR", "FAR,SHIFTED", "`'x'`,A"])
def test_pairs_that_fall_through(workspace, pair):
    write(workspace, LOOPS["for"], f"fuse({pair})")
    workspace.transformed("vm.c")


@pytest.mark.parametrize(
    ("loop", "steps", "cause"),
    [
        ("while (n < 9) n++;", ["thread"], "no switch"),
        (LOOPS["while"], ["fuse(A,E)"], "no case E"),
        (LOOPS["while"], ["thread", "fuse(A,B)"], "above `dispatch thread`"),
        (LOOPS["cpp"], ["fuse(A,C)"], "an #if decides"),
        ("while (n < 9) { int v[n + 1]; switch (n++) { case A: break; } }", ["thread"], "end of each trip"),
        ("while (n < 9) { int v[] = {n}; switch (n++) { case A: break; } }", ["thread"], "initializer"),
        ("while (n < 9) { { static int s; s++; } switch (n++) { case A: break; } }", ["thread"], "static"),
        ("while (n < 9) { typedef int Row[n + 1]; switch (n++) { case A: break; } }", ["thread"], "new size"),
        ("for (; n < 9; n += ({ static int s; ++s; })) switch (n) { case A: break; }", ["thread"], "header"),
        (
            "struct I { const int op; } all[9] = {0};\nHERE\n"
            "while (n < 9) { struct I i = all[n++]; switch (i.op) { case A: break; } }",
            ["thread"],
            "initializer",
        ),
        ("while (op++ < 9) { int op = 0; switch (op) { case A: break; } }", ["thread"], "hides a name"),
        (
            "#define STOP if (n > 9) break\nfor (;;) { STOP; switch (n++) { case A: break; } }",
            ["thread"],
            "a macro in it may hold a jump",
        ),
    ],
)
def test_refusals(workspace, loop, steps, cause):
    write(workspace, loop, *steps)
    message = workspace.failure("dst", "-t", "vm.c")
    assert re.search(r"vm\.c:\d+:\d+: error: cannot apply", message)
    assert cause in message


@pytest.mark.parametrize("system", ["threaded", "fused"])
def test_the_example(workspace, system):
    shutil.copytree(EXAMPLE, workspace.folder, dirs_exist_ok=True)
    output = workspace.transformed("machine.c", "--system", system)
    assert workspace.printed("dst/machine.c") == b"59431\n45000000\nno opcode 200 at 49\n"
    assert "break;" not in output
    for compiler in ("gcc", "clang"):
        subprocess.run(
            [compiler, "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "dst/machine.c"], check=True
        )
