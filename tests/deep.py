"""Programs with a very long sum and a very long else-if chain, as code generators write them."""

import re
from itertools import product

TERMS, ARMS = 2000, 500

FORTRAN = """\
program deep
  implicit none
  integer :: a(9, 9), b(9, 9), i, j, m, t
  a = reshape([(i, i = 1, 81)], [9, 9])
  b = 0
{directive}do j = 2, 8
do i = 2, 8
{inside}end do
end do
  print *, b
end program
"""
C = """\
#include <stdio.h>
int a[10][10], b[10][10];
int main(void)
{{
  int i, j, m, t;
  for (i = 0; i < 100; i++)
    a[i / 10][i % 10] = i;
{directive}for (j = 2; j < 9; j++) {{
for (i = 2; i < 9; i++) {{
{inside}}}
}}
  for (i = 0; i < 100; i++)
    printf("%d\\n", b[i / 10][i % 10]);
  return 0;
}}
"""


def _sum(count, element, joint):
    terms = [
        element.format(k % 3 - 1) if k % 100 == 1 else str(k) if k % 2 == 0 else "i" for k in range(count)
    ]
    return joint.join(" + ".join(terms[first : first + 10]) for first in range(0, len(terms), 10))


def _arms(count, source, target):
    """Each one's number, what it tests and what it adds to. Most use scalars, which are quick to analyse."""
    return [(k, "m", "t") if k % 10 else (k, source, target) for k in range(count)]


def _fortran_code(terms, arms):
    total = _sum(terms, "a(i{:+}, j)", " + &\n")
    chain = "else ".join(
        f"if ({x} == {k}) then\n{y} = {y} + {k}*2\n" for k, x, y in _arms(arms, "a(i, j)", "b(i, j)")
    )
    return f"m = a(i, j)\nt = 0\nb(i, j) = {total}\n{chain}end if\nb(i, j) = b(i, j) + t\n"


def _c_code(terms, arms):
    total = _sum(terms, "a[j][i{:+}]", " +\n")
    chain = "else ".join(
        f"if ({x} == {k})\n{y} = {y} + {k} * 2;\n" for k, x, y in _arms(arms, "a[j][i]", "b[j][i]")
    )
    return f"m = a[j][i];\nt = 0;\nb[j][i] = {total};\n{chain}b[j][i] += t;\n"


def deep_program(suffix, directive="", *, terms=TERMS, arms=ARMS):
    """The deep code is in a nest of two loops, under the directive."""
    template, code, sentinel = (
        (C, _c_code, "#pragma xev") if suffix == ".c" else (FORTRAN, _fortran_code, "!$xev")
    )
    return template.format(
        inside=code(terms, arms),
        directive=f"{sentinel} {directive}\n" * bool(directive),
    )


def expected_values(is_c):
    """What the program prints. Each element of `a` holds its position, which Fortran counts from 1."""
    first, side = (0, 10) if is_c else (1, 9)
    values = []
    for position, (j, i) in enumerate(product(range(first, first + side), repeat=2), first):
        total = sum(position + k % 3 - 1 if k % 100 == 1 else i if k % 2 else k for k in range(TERMS))
        values.append(total + 2 * position if 2 <= i <= 8 and 2 <= j <= 8 else 0)
    return values


def with_shallow_sums(fortran):
    """The same integer sums in bracketed groups, since gfortran takes many seconds over each deep one."""

    def grouped(assignment):
        terms = re.findall(r"[-+](?:[^-+()]|\((?:[^()]|\([^()]*\))*\))+", "+" + assignment[2])
        groups = ("".join(terms[first : first + 20]) for first in range(0, len(terms), 20))
        return assignment[1] + " + &\n".join(f"(0 {group})" for group in groups)

    return re.sub(r"(?m)^([^=!\n]+=)(.{2000,})$", grouped, re.sub(r"&\n *&?(?! *!)", "", fortran))
