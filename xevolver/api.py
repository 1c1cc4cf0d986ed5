"""The public API: all that a rule needs, and all that the shipped rules use. See docs/python-rules.md."""

from xevolver.analysis.access import Access
from xevolver.analysis.dependence import Dependence
from xevolver.analysis.facts import Facts
from xevolver.analysis.flow import Jump, JumpKind
from xevolver.engine.rule import Rewrite, rule
from xevolver.engine.site import Label, Site
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr
from xevolver.tree.program import Grouping, LoopDirectives, Needs
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import (
    AnyLoop,
    Assignment,
    Call,
    If,
    Loop,
    Range,
    Region,
    Statement,
    WhileLoop,
    assignment,
)

__all__ = [
    "Access",
    "AnyLoop",
    "Assignment",
    "Call",
    "Dependence",
    "Expr",
    "Facts",
    "Grouping",
    "If",
    "Jump",
    "JumpKind",
    "Label",
    "Loop",
    "LoopDirectives",
    "Needs",
    "Range",
    "Refusal",
    "Region",
    "Rewrite",
    "Site",
    "Statement",
    "Symbol",
    "WhileLoop",
    "assignment",
    "rule",
]
