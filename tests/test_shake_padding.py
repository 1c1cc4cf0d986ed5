"""Padding traps if it is reached, so a padded program that prints the same never ran into it."""

import subprocess
from itertools import pairwise
from random import Random

import pytest

from xevolver.project.shake.cycle import period
from xevolver.project.shake.padding import padded
from xevolver.project.shake.population import Population, interleaved

CASES = "".join(
    f"case {n}: if (x & {1 << n % 9}) return x * {n + 3} + step(x / 2, {n}); x ^= x >> {n % 5 + 1}; break;\n"
    for n in range(12)
)
BRANCHY = f"""
#include <stdio.h>
__attribute__((noinline)) unsigned step(unsigned x, int n) {{ return n % 2 ? x * 3 + n : x / 5; }}
__attribute__((noinline)) unsigned tail(unsigned x) {{ return step(x + 1, x & 7); }}
__attribute__((noinline)) unsigned choose(unsigned x) {{
    switch (x % 13) {{ {CASES} }}
    return tail(x);
}}
__attribute__((noinline)) unsigned thread(unsigned x) {{
    static const int offsets[] = {{&&even - &&even, &&odd - &&even}};
    goto *(&&even + offsets[x & 1]);
    even: return step(x, 2);
    odd: return step(x, 3) + 1;
}}
int main(void) {{
    unsigned x = 1;
    for (int i = 0; i < 3000; i++) x = choose(x + i) + thread(x);
    printf("%u\\n", x);
}}
"""
CROSS = ["aarch64-linux-gnu-gcc", "-static"]
TOOLS = {
    "gcc": (["gcc"], ["gcc"], []),
    "gcc-intel-syntax": (["gcc", "-masm=intel", "-g", "-ffunction-sections"], ["gcc"], []),
    "gcc-split-stack": (["gcc", "-fsplit-stack"], ["gcc", "-fsplit-stack"], []),
    "clang": (["clang", "-g", "-fcf-protection"], ["clang"], []),
    "gcc-aarch64": (CROSS, CROSS, ["qemu-aarch64"]),
    "clang-aarch64": (["clang", "--target=aarch64-linux-gnu", "-fno-addrsig"], CROSS, ["qemu-aarch64"]),
}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


@pytest.mark.parametrize("tools", TOOLS)
def test_a_padded_program_prints_the_same(workspace, tools):
    compiler, linker, emulator = TOOLS[tools]
    plain = output(*compiler, "-O2", "-S", workspace.write("branchy.c", BRANCHY), "-o", "-")
    layouts = [padded(plain, cycle, Random(cycle)) for cycle in (64, 4096)]
    assert all(layout.count(".skip") > 4 for layout in layouts)
    printed = set()
    for assembly in (plain, *layouts):
        output(*linker, workspace.write("branchy.s", assembly.encode()), "-o", "app")
        printed.add(output(*emulator, "./app"))
    assert len(printed) == 1


class Largest(Random):
    def randrange(self, start, stop, step):
        return stop - step


def padded_after(*lines, cycle=64):
    """The lines that padding follows."""
    result = padded("\n".join(lines), cycle, Largest()).splitlines()
    assert result[0].startswith("\t.skip")
    return [before for before, line in pairwise(result) if ".skip" in line]


def test_padding_follows_only_what_never_falls_through():
    leaving = ["rep ret", "1: retq $8  # done", "notrack jmp *%rax", "jmp f@PLT", ".section .text.hot"]
    staying = ["jne .L1", "call ret", "jmp: nop", "# jmp a", "ret; nop", '.string "ret"', ".section .init"]
    assert padded_after(*leaving, *staying, "ret") == leaving
    assert padded_after("add x0, x0, #1", "b.ne 1f", "bl f", "blr x1", "br x2", "b f", "ret // f") == [
        "br x2",
        "b f",
        "ret // f",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["#APP", "jmp *%rax", "#NO_APP"],
        [".rept 4", "jmp *%rax", ".endr"],
        ["jz .+4", "jmp *%rax", "nop"],
        ["call __morestack", "ret", "jmp *%rax; nop"],
        ["jrcxz 1f", "jmp *%rax", "1: nop"],
        [".pushsection .rodata", "ret", ".popsection", ".data", "jmp *%rax"],
        ["br x0", ".Lrtx:", ".section .rodata", ".byte (.L2 - .Lrtx) / 4", ".text", "b f", ".L2: nop", "nop"],
    ],
)
def test_code_that_counts_on_its_size_is_not_padded(lines):
    assert set(padded_after(*lines, "add x0, x0, 1" if "br x0" in lines else "nop")) <= {"br x0"}


def test_a_short_branch_keeps_its_target_in_reach():
    lines = ["tbz w0, 1, .L9", *["b f"] * 20, ".L9: ret"]
    assert len(padded_after(*lines, cycle=64)) == 21
    assert padded_after(*lines, cycle=4096) == [".L9: ret"]


def test_another_instruction_set_is_left_alone():
    riscv = "f:\n\taddi a0,a0,1\n\tret\n"
    assert padded(riscv, 64, Random(1)) == riscv


@pytest.mark.parametrize("cycle", [32, 64, 256])
def test_the_cycle_length_is_found_through_noise(cycle):
    noise = Random(cycle)
    times = [(130 if 4 * place % cycle > 0.7 * cycle else 100) + noise.gauss(0, 1) for place in range(256)]
    assert period(times) == cycle


def test_noise_alone_has_no_cycle():
    noise = Random(1)
    assert period([100 + noise.gauss(0, 5) for _ in range(256)]) is None
    assert period([100.0] * 256) is None


def test_one_lucky_layout_or_one_slow_run_decides_nothing():
    steady = Population([[10, 10, 99], [11, 11, 11], [12, 12, 12], [13, 13, 13], [14, 14, 14]])
    lucky = Population([[5], [11], [12], [13], [14]])
    assert steady.quartiles == lucky.quartiles == [11, 12, 13]
    assert not lucky.beats(steady)
    assert Population([[8], [9], [10]]).beats(steady)


def test_every_layout_runs_once_in_each_round():
    order = []
    first, second = interleaved([[1, 2], [3, 4]], 3, lambda layout: order.append(layout) or layout)
    assert [sorted(order[start : start + 4]) for start in (0, 4, 8)] == [[1, 2, 3, 4]] * 3
    assert (first.runs, second.runs) == ([[1] * 3, [2] * 3], [[3] * 3, [4] * 3])
