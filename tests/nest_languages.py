"""How Fortran and C spell a random nest. Each picks among its own spellings."""

from abc import ABC, abstractmethod
from itertools import count
from random import Random
from typing import NamedTuple


class Span(NamedTuple):
    """Both ends are included. A negative step starts from the high one."""

    low: str
    high: str
    step: str


class Language(ABC):
    suffix: str
    has_array_syntax = False

    def __init__(self, chance: Random, is_natural: bool) -> None:
        self.pick = chance.choice
        self.is_natural = is_natural
        self._numbers = count(10, 10)
        self.numbers: dict[str, int] = {}
        """Each open loop's number, by its index."""
        self.targets: set[tuple[str, int]] = set()
        """The jumps that name their loop."""

    def open(self, index: str) -> None:
        self.numbers[index] = next(self._numbers)

    def jump(self, kind: str, index: str) -> str:
        is_plain = self.numbers[index] == max(self.numbers.values()) and self.pick([True, True, False])
        if not is_plain:
            self.targets.add((kind, self.numbers[index]))
        return self._jump(kind, None if is_plain else self.numbers[index])

    @abstractmethod
    def _jump(self, kind: str, number: int | None) -> str: ...

    @abstractmethod
    def directive(self, step: str) -> str: ...

    @abstractmethod
    def cell(self, array: str, *subscripts: str) -> str: ...

    @abstractmethod
    def remainder(self, dividend: str, divisor: int) -> str: ...

    @abstractmethod
    def least(self, one: str, other: str) -> str: ...

    @abstractmethod
    def assignment(self, target: str, value: str) -> str: ...

    @abstractmethod
    def branch(self, test: str, *arms: list[str]) -> str: ...

    @abstractmethod
    def loop(self, index: str, span: Span, body: list[str]) -> str: ...

    @abstractmethod
    def while_loop(self, index: str, test: str, body: list[str]) -> str: ...

    @abstractmethod
    def procedure(self, name: str, code: list[str], shown: list[str]) -> str: ...

    @staticmethod
    @abstractmethod
    def program(procedures: dict[str, str]) -> str:
        """It calls each with many bounds. Every line that a procedure prints starts with its name."""


def _indented(lines: list[str]) -> str:
    return "".join(f"  {line}\n" for text in lines for line in text.splitlines())


class Fortran(Language):
    suffix = ".f90"
    has_array_syntax = True

    def _jump(self, kind, number):
        if number is None:
            return kind
        return f"goto {number}" if kind == "cycle" and number % 20 else f"{kind} loop{number}"

    def directive(self, step):
        return f"!$xev loop {step}"

    def cell(self, array, *subscripts):
        return f"{array}({', '.join(subscripts)})"

    def remainder(self, dividend, divisor):
        return f"mod({dividend}, {divisor})"

    def least(self, one, other):
        return f"min({one}, {other})"

    def assignment(self, target, value):
        return f"{target} = {value}"

    def branch(self, test, *arms):
        line = f"if ({test}) {arms[0][0]}"
        if len(arms) == len(arms[0]) == 1 and line.count("if (") == 1 and len(line) < 100:
            return line
        return f"if ({test}) then\n" + "else\n".join(map(_indented, arms)) + "end if"

    def loop(self, index, span, body):
        low, high, step = span
        bounds = [high, low, step] if step[0] == "-" else [low, high, step][: 2 + (step != "1")]
        return self._construct(index, f"{index} = {', '.join(bounds)}", body)

    def while_loop(self, index, test, body):
        return self._construct(index, f"while ({test})", body)

    def _construct(self, index, control, body):
        number = self.numbers.pop(index)
        has_label = ("cycle", number) in self.targets and number % 20
        if ("exit", number) in self.targets or (("cycle", number) in self.targets and not has_label):
            landing = [f"{number} continue"] * bool(has_label)
            return f"loop{number}: do {control}\n{_indented(body + landing)}end do loop{number}"
        if has_label or self.pick([False] * 5 + [True]):
            return f"do {number} {control}\n{_indented(body)}{number} continue"
        return f"do {control}\n{_indented(body)}end do"

    def procedure(self, name, code, shown):
        printing = [f"print *, '{name}', {', '.join(shown)}"] if shown else []
        return f"""subroutine {name}(m, n, step, a, b, c, d, r, y)
  implicit none
  integer, intent(in) :: m, n, step
  integer :: a(-30:30, -30:30), b(-30:30, -30:30), c(-30:30), d(-30:30), w(2), p, s, t, u
  integer{self.pick(["", "", "", "", "(8)", "(2)"])} :: i, j, k
  real :: r(-30:30), x, y
  i = 0; j = 0; k = 0; p = 2; s = 0; t = 1; u = 6; w = 4; x = 2
{_indented([*code, f"call show('{name}', a, b, c, r, s)", *printing])}end subroutine
"""

    @staticmethod
    def program(procedures):
        calls = "".join(f"call try({name})\n" for name in procedures)
        return f"""{"".join(procedures.values())}
subroutine try(nest)
  external nest
  integer :: a(3721), b(3721), c(61), d(61), first(3721)
  real :: r(61)
  first = [(mod(7*i, 101), i=1, 3721)]
  do n = -1, 9
    do m = 0, 2, 2
      a = first; b = first + 5; c = [(i, i=1, 61)]; d = 2*c; r = c
      call nest(m, n, 1 + mod(n + 2, 3), a, b, c, d, r, 1.7)
    end do
  end do
end subroutine
subroutine show(name, a, b, c, r, s)
  character(*) :: name
  integer :: a(3721), b(3721), c(61), s, h
  real :: r(61)
  h = 0
  do i = 1, 3721
    h = modulo(31*h + a(i) + 5*b(i), 1000003)
  end do
  do i = 1, 61
    h = modulo(31*h + c(i) + mod(transfer(r(i), h), 9973), 1000003)
  end do
  print *, name, h, s
end subroutine
{"".join(f"external {name}{chr(10)}" for name in procedures)}{calls}end
"""


_DECLARATIONS = """#include <stddef.h>
int printf(const char *, ...);
void show(const char *name, int s);
extern int a[61][61], b[61][61], flat_a[3721], flat_b[3721];
extern double r[61];
"""


class C(Language):
    suffix = ".c"

    def __init__(self, chance, is_natural):
        super().__init__(chance, is_natural)
        self.type = self.pick(["unsigned", "size_t"] if is_natural else ["int", "int", "long"])
        self.is_flat = self.pick([False, False, True])
        self.may_overlap = self.pick([False] * 4 + [True])

    def _jump(self, kind, number):
        return {"cycle": "continue;", "exit": "break;"}[kind] if number is None else f"goto {kind}{number};"

    def directive(self, step):
        return f"#pragma xev loop {step}" + " version" * self.may_overlap

    def cell(self, array, *subscripts):
        if len(subscripts) == 1:
            return f"{array}[{subscripts[0]}{' + 30' * (array != 'w')}]"
        column, row = (f"{subscript} + 30" for subscript in subscripts)
        return f"flat_{array}[({row})*61 + {column}]" if self.is_flat else f"{array}[{row}][{column}]"

    def remainder(self, dividend, divisor):
        return f"(int)(({dividend}) % {divisor})"

    def least(self, one, other):
        return f"({one} < {other} ? {one} : {other})"

    def assignment(self, target, value):
        is_update = value.startswith(f"{target} + ") and self.pick([True, False])
        return f"{target} += {value[len(target) + 3 :]};" if is_update else f"{target} = {value};"

    def _body(self, statements):
        text = _indented(statements)
        is_one = len(statements) == 1 and not statements[0].startswith(("if", "#")) and "exit" not in text
        return f"\n{text}".rstrip() if is_one and self.pick([True, False]) else f" {{\n{text}}}"

    def branch(self, test, *arms):
        if len(arms) == 1:
            return f"if ({test}){self._body(arms[0])}"
        return f"if ({test}) {{\n{_indented(arms[0])}}} else{self._body(arms[1])}"

    def loop(self, index, span, body):
        pick, (low, high, step) = self.pick, span
        after = high.removesuffix(" - 1") if high.endswith(" - 1") else f"{high} + 1"
        if step[0] == "-":
            start, tests = high, [f"{index} >= {low}", f"{index} > {low} - 1"]
        else:
            start, tests = low, [f"{index} < {after}", f"{after} > {index}"]
            tests += [f"{index} <= {high}"] * (not self.is_natural or "-" not in high)
            tests += [f"{index} != {after}"] * (low == "0" and step == "1" and high in ("n", "7"))
        sign, amount = ("-", step[1:]) if step[0] == "-" else ("+", step)
        advances = [f"{index} {sign}= {amount}", f"{index} = {index} {sign} {amount}"]
        advances += [f"{index}{sign * 2}", f"{sign * 2}{index}"] * 2 * (amount == "1")
        declared = pick(["", f"{self.type} "])
        return self._construct(
            index, f"for ({declared}{index} = {start}; {pick(tests)}; {pick(advances)})", body
        )

    def while_loop(self, index, test, body):
        return self._construct(index, f"while ({test})", body)

    def _construct(self, index, header, body):
        number = self.numbers.pop(index)
        cycle, exit = ([f"{kind}{number}:;"] * ((kind, number) in self.targets) for kind in ("cycle", "exit"))
        return "\n".join([header + self._body(body + cycle), *exit])

    def procedure(self, name, code, shown):
        pointer = "*" if self.may_overlap else "*restrict "
        printing = [f'printf("{name} %a\\n", (double){variable});' for variable in shown]
        bounds = ", ".join(f"{self.type} {bound}" for bound in ("m", "n", "step"))
        size = "n < 0 ? 10 : n" if self.is_natural else "n"
        second = "m ? c + 1 : d" if self.may_overlap else "d"
        return f"""{_DECLARATIONS}static void {name}_run({bounds}, int {pointer}c, int {pointer}d, double y)
{{
  {self.type} i = 0, j = 0, k = 0, p = 2, u = 6;
  int s = 0, t = 1, w[3] = {{4, 4, 4}};
  double x = 2;
{_indented([*code, f'show("{name}", s);', *printing])}}}
void {name}(int m, int n, int step, int *c, int *d)
{{
  {name}_run(m, {size}, step, c, {second}, 1.7);
}}
"""

    @staticmethod
    def program(procedures):
        return f"""{"".join(procedures.values())}
int a[61][61], b[61][61], flat_a[3721], flat_b[3721], cs[62], ds[62];
double r[61];
void show(const char *name, int s)
{{
  unsigned long h = 0;
  for (int i = 0; i < 3721; i++)
    h = 31*h + a[i/61][i%61] + 5*b[i/61][i%61] + 7*flat_a[i] + 11*flat_b[i];
  for (int i = 0; i < 61; i++)
    h = 31*h + cs[i] + (long)(r[i]*0x1p45);
  printf("%s %lu %d\\n", name, h, s);
}}
static void try(void (*nest)(int, int, int, int *, int *))
{{
  for (int n = -1; n <= 9; n++)
    for (int m = 0; m <= 2; m += 2) {{
      for (int i = 0; i < 3721; i++)
        b[i/61][i%61] = flat_b[i] = 5 + (a[i/61][i%61] = flat_a[i] = 7*i % 101);
      for (int i = 0; i < 61; i++)
        r[i] = ds[i] = 2*(cs[i] = i + 1);
      nest(m, n, 1 + (n + 2) % 3, cs, ds);
    }}
}}
int main(void)
{{
{_indented([f"try({name});" for name in procedures])}}}
"""


LANGUAGES = {"fortran": Fortran, "c": C}
