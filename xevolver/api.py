"""The public API: all that a rule needs, and all that the shipped rules use. See docs/python-rules.md."""

from xevolver.analysis.access import Access, Part
from xevolver.analysis.conflicts import Overlap, conflict
from xevolver.analysis.dependence import Dependence
from xevolver.analysis.facts import Facts
from xevolver.analysis.flow import Jump, JumpKind
from xevolver.analysis.polynomial import Polynomial
from xevolver.analysis.rows import Rows, Span
from xevolver.analysis.sharing import Sharing
from xevolver.analysis.storage import Storage
from xevolver.analysis.tasks import Stretch, Task, TaskFinder
from xevolver.engine.call_graph import CallEdge, CallGraph
from xevolver.engine.edits import Edit, insert, replace, request
from xevolver.engine.main_program import MainProgram
from xevolver.engine.project import CallSite, File, Project
from xevolver.engine.ranges import Counted, Ranges
from xevolver.engine.rule import Rewrite, rule
from xevolver.engine.site import Label, Site
from xevolver.engine.strides import Stride, Strides
from xevolver.engine.versioning import versioned
from xevolver.tree.cpp import branches_of
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expansion import LooseCode
from xevolver.tree.expr import (
    Expr,
    duplicate,
    is_inside,
    is_member,
    is_subscript,
    name_of,
    node,
    parent_of,
    uncast,
)
from xevolver.tree.linear import Linear
from xevolver.tree.parallel import LoopDirectives
from xevolver.tree.program import IntegerType, Layers, Program
from xevolver.tree.range import Range
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import (
    AnyLoop,
    Assignment,
    Call,
    ForLoop,
    If,
    Loop,
    Procedure,
    Region,
    Statement,
    WhileLoop,
    assignment,
    branch,
    down_to_loops,
    statement_of,
    statements_of,
    view,
)
from xevolver.tree.vocabulary import (
    AFTER,
    BEFORE,
    BLOCK,
    CALL,
    CASES,
    COMMENT,
    ENTITY,
    INDEXED,
    INSIDE,
    NAMES,
    NULL,
    PRAGMA,
    PROCEDURES,
    SELECTIONS,
    SUBSCRIPTED,
    TRIPLET,
    VERBATIM,
    Element,
)

__all__ = [
    "AFTER",
    "BEFORE",
    "BLOCK",
    "CALL",
    "CASES",
    "COMMENT",
    "ENTITY",
    "INDEXED",
    "INSIDE",
    "NAMES",
    "NULL",
    "PRAGMA",
    "PROCEDURES",
    "SELECTIONS",
    "SUBSCRIPTED",
    "TRIPLET",
    "VERBATIM",
    "Access",
    "AnyLoop",
    "Assignment",
    "Call",
    "CallEdge",
    "CallGraph",
    "CallSite",
    "Counted",
    "Dependence",
    "Edit",
    "Element",
    "Expr",
    "Facts",
    "File",
    "ForLoop",
    "If",
    "IntegerType",
    "Jump",
    "JumpKind",
    "Label",
    "Layers",
    "Linear",
    "Loop",
    "LoopDirectives",
    "LooseCode",
    "MainProgram",
    "Overlap",
    "Part",
    "Polynomial",
    "Procedure",
    "Program",
    "Project",
    "Range",
    "Ranges",
    "Refusal",
    "Region",
    "Rewrite",
    "Rows",
    "Sharing",
    "Site",
    "Span",
    "Statement",
    "Storage",
    "Stretch",
    "Stride",
    "Strides",
    "Symbol",
    "Task",
    "TaskFinder",
    "WhileLoop",
    "assignment",
    "branch",
    "branches_of",
    "conflict",
    "down_to_loops",
    "duplicate",
    "insert",
    "is_inside",
    "is_member",
    "is_subscript",
    "name_of",
    "node",
    "parent_of",
    "replace",
    "request",
    "rule",
    "statement_of",
    "statements_of",
    "uncast",
    "versioned",
    "view",
]
