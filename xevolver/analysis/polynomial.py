"""Integer polynomials, and what isl, which takes only affine constraints, can be told about them."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

Monomial = tuple[str, ...]
TRUE = "0 = 0"


@dataclass(frozen=True)
class Polynomial:
    terms: tuple[tuple[Monomial, int], ...] = ()
    """Without the constant."""
    constant: int = 0

    @staticmethod
    def of(variable: str) -> "Polynomial":
        return Polynomial((((variable,), 1),))

    @staticmethod
    def _sum(terms: Iterable[tuple[Monomial, int]]) -> "Polynomial":
        total: dict[Monomial, int] = {}
        for monomial, factor in terms:
            total[monomial] = total.get(monomial, 0) + factor
        constant = total.pop((), 0)
        return Polynomial(tuple(sorted([term for term in total.items() if term[1]])), constant)

    def _all(self) -> tuple[tuple[Monomial, int], ...]:
        return (*self.terms, ((), self.constant))

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return self._sum((*self._all(), *other._all()))

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + other * -1

    def __mul__(self, other: "Polynomial | int") -> "Polynomial":
        if isinstance(other, int):
            return self._sum((monomial, factor * other) for monomial, factor in self._all())
        return self._sum((tuple(sorted(a + b)), x * y) for a, x in self._all() for b, y in other._all())

    def renamed(self, rename: Callable[[str], str]) -> "Polynomial":
        return self._sum((tuple(sorted(map(rename, monomial))), factor) for monomial, factor in self._all())

    @property
    def names(self) -> set[str]:
        return {name for monomial, _ in self.terms for name in monomial}

    def factor_of(self, name: str) -> "Polynomial | None":
        """What the variable is multiplied by. None if that is by itself too."""
        own = [(monomial, factor) for monomial, factor in self.terms if name in monomial]
        if any(monomial.count(name) > 1 for monomial, _ in own):
            return None
        return self._sum((tuple(other for other in monomial if other != name), n) for monomial, n in own)

    @property
    def is_affine(self) -> bool:
        return all(len(monomial) == 1 for monomial, _ in self.terms)

    def __str__(self) -> str:
        terms = (
            f" {'-' if factor < 0 else '+'} {abs(factor)}{'*'.join(names)}" for names, factor in self.terms
        )
        return f"{self.constant}{''.join(terms)}"

    def compared(self, relation: str) -> str:
        """A constraint that holds if this stands in that relation to zero."""
        return f"{self} {relation} 0" if self.is_affine else self.zero() if relation == "=" else TRUE

    def zero(self) -> str:
        """A constraint that holds if this is zero.

        A flattened subscript gives `row*n + column`. Unless both parts are zero, the column spans a row.
        """
        if self.is_affine:
            return f"{self} = 0"
        shared = Counter(name for monomial, _ in self.terms if len(monomial) > 1 for name in set(monomial))
        name = max(sorted(shared), key=lambda name: (name.startswith("p"), shared[name]))
        in_row = [(m, factor) for m, factor in self.terms if name in m]
        row = self._sum(((*m[: m.index(name)], *m[m.index(name) + 1 :]), factor) for m, factor in in_row)
        column, length = self - self._sum(in_row), Polynomial.of(name)
        cases = [f"{row.zero()} and {column.zero()}"]
        for row_sign, length_sign in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            signs = (row * row_sign).compared(">"), (length * length_sign).compared(">=")
            spans = (column * (row_sign * length_sign) + length * length_sign).compared("<=")
            cases.append(" and ".join((*signs, spans)))
        return f"({' or '.join(cases)})"
