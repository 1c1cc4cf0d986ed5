"""The element names and attribute codes that more than one stage needs. `xevolver.rng` lists them all."""

from enum import IntEnum, IntFlag
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

ROSE_FORMAT = "1.1.1"
LAYOUT_VERSION = 1
"""The version of what Xevolver adds to ROSE's format: the `Xev` elements and the layout attributes."""

COMMENT = "PreprocessingInfo"
PRAGMA = "SgPragmaDeclaration"
BLOCK = "SgBasicBlock"
NULL = "SgNullExpression"
VERBATIM = "XevVerbatim"
UNPARSED = "XevUnparsed"
CALL = "SgFunctionCallExp"
INDEXED = "SgPntrArrRefExp"
TRIPLET = "SgSubscriptExpression"
ENTITY = "SgInitializedName"
NAMES = ("SgVarRefExp", "SgFunctionRefExp")
SUBSCRIPTED = (INDEXED, CALL)
"""Fortran's `f(x)` may be either."""
SELECTIONS = ("SgDotExp", "SgArrowExp")

LAYOUT = frozenset(
    {
        "line",
        "leftover",
        "sealed",
        "column",
        "depth",
        "digest",
        "text",
        "else_text",
        "end_text",
        "else_column",
        "end_column",
    }
)
"""Attributes that say how a statement was typed, not what it means."""

STATEMENT_LISTS = frozenset({BLOCK, "SgGlobal", "SgClassDefinition", "SgInterfaceStatement"})
ELSEWHERE = "SgElseWhereStatement"
BODIES = frozenset({BLOCK, "SgFunctionDefinition", "SgClassDefinition", ELSEWHERE, "SgInterfaceBody"})
"""Children of a statement that hold other statements."""

CASES = ("SgCaseOptionStmt", "SgDefaultOptionStmt")
STOPS = ("SgStopOrPauseStatement", "SgProcessControlStatement")
PROCEDURES = frozenset({"SgProgramHeaderStatement", "SgProcedureHeaderStatement", "SgFunctionDeclaration"})
PROGRAM_UNITS = PROCEDURES | {"SgModuleStatement"}
UNNAMED_PROGRAM = "rose_fortran_main"

SPECIFICATIONS = frozenset(
    {
        "SgAttributeSpecificationStatement",
        "SgCommonBlock",
        "SgDerivedTypeStatement",
        "SgEnumDeclaration",
        "SgEquivalenceStatement",
        "SgFormatStatement",
        "SgImplicitStatement",
        "SgImportStatement",
        "SgInterfaceStatement",
        "SgNamelistStatement",
        "SgStatementFunctionStatement",
        "SgUseStatement",
        "SgVariableDeclaration",
        "XevProcedureDeclaration",
    }
)

IO_SPECIFIERS = {
    "SgPrintStatement": "fmt",
    "SgWriteStatement": "unit iostat err iomsg fmt rec advance nml asynchronous",
    "SgReadStatement": "unit iostat err iomsg fmt rec end nml advance size eor asynchronous",
    "SgOpenStatement": "unit iostat err file status access form recl blank position action delim pad iomsg "
    "round sign asynchronous",
    "SgCloseStatement": "unit iostat err iomsg status",
    "SgInquireStatement": "iolength unit iostat err iomsg file access form recl blank exist opened number "
    "named name sequential direct formatted unformatted nextrec position action read write readwrite delim "
    "pad asynchronous decimal stream size pending",
    "SgRewindStatement": "unit iostat err iomsg",
    "SgBackspaceStatement": "unit iostat err iomsg",
    "SgEndfileStatement": "unit iostat err iomsg",
    "SgFlushStatement": "unit iostat err iomsg",
    "SgWaitStatement": "unit iostat err iomsg",
}
"""Each I/O statement, and the order in which ROSE writes its specifiers."""

ATTRIBUTE_STATEMENTS = {
    "private": "1",
    "public": "2",
    "allocatable": "3",
    "asynchronous": "4",
    "bind": "5",
    "data": "6",
    "dimension": "7",
    "external": "8",
    "intent": "9",
    "intrinsic": "10",
    "optional": "11",
    "parameter": "12",
    "pointer": "13",
    "protected": "14",
    "save": "15",
    "target": "16",
    "value": "17",
    "volatile": "18",
    "contiguous": "101",
    "codimension": "102",
    "attributes": "103",
}
"""The `kind` of an SgAttributeSpecificationStatement, by keyword."""
ATTRIBUTE_KEYWORDS = {kind: keyword for keyword, kind in ATTRIBUTE_STATEMENTS.items()}
INTENTS = {"in": "600", "out": "601", "inout": "602"}
INTENT_NAMES = {code: name for name, code in INTENTS.items()}


class TypeModifier(IntFlag):
    DEFAULT = 2
    ALLOCATABLE = 8
    ASYNCHRONOUS = 16
    BIND = 32
    DIMENSION = 128
    IN = 256
    OUT = 512
    INOUT = 1024
    INTRINSIC = 2048
    OPTIONAL = 4096
    EXTENDS = 8192
    ABSTRACT = 16384
    SAVE = 32768
    TARGET = 65536
    VALUE = 131072


ORDINAL_MODIFIERS = {
    "parameter": ("cv_modifier", "2"),
    "volatile": ("cv_modifier", "3"),
    "private": ("access_modifier", "1"),
    "protected": ("access_modifier", "2"),
    "public": ("access_modifier", "3"),
    "external": ("storage_modifier", "2"),
}


class CommentType(IntEnum):
    """The `type` of a PreprocessingInfo."""

    C_COMMENT = 1
    COMMENT = 3
    BLANK = 5
    INCLUDE = 6
    INCLUDE_NEXT = 7
    DEFINE = 8
    UNDEF = 9
    IFDEF = 10
    IFNDEF = 11
    IF = 12
    ELSE = 14
    ELIF = 15
    ENDIF = 16
    LINE = 17
    ERROR = 18
    WARNING = 19
    OTHER = 20
    SKIPPED = 21
    IDENT = 27


CPP_TYPES = {
    type.name.lower(): type for type in CommentType if CommentType.BLANK < type != CommentType.SKIPPED
}
CPP_TYPES |= dict.fromkeys(("elifdef", "elifndef"), CommentType.ELIF)
"""By the word after `#`."""
CPP_OPENERS = frozenset({CommentType.IF, CommentType.IFDEF, CommentType.IFNDEF})
CPP_BRANCHES = frozenset({CommentType.ELSE, CommentType.ELIF})

BEFORE, AFTER, INSIDE = "2", "3", "4"
"""The `pos` of a PreprocessingInfo."""


def is_one_line(statement: Element) -> bool:
    """Whether this IF, WHERE or FORALL is the one-statement form, which has no END."""
    tag = statement.tag
    if tag == "SgIfStmt":
        return statement.get("then") == "0"
    if tag == "SgForAllStatement":
        return statement.get("end") == "0" and statement.get("concurrent") != "1"
    return tag == "SgWhereStatement" and statement.get("end") != "1"
