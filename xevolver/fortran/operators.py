"""Fortran's operators: their elements, spellings and precedence."""

from enum import IntEnum


class Level(IntEnum):
    ASSIGNMENT = 0
    DEFINED_BINARY = 1
    EQUIVALENCE = 2
    OR = 3
    AND = 4
    NOT = 5
    RELATION = 6
    CONCATENATION = 7
    SUM = 8
    PRODUCT = 9
    POWER = 10
    DEFINED_UNARY = 11
    PRIMARY = 12


BINARY = {
    "=": ("SgAssignOp", Level.ASSIGNMENT),
    "=>": ("SgPointerAssignOp", Level.ASSIGNMENT),
    ".or.": ("SgOrOp", Level.OR),
    ".and.": ("SgAndOp", Level.AND),
    "==": ("SgEqualityOp", Level.RELATION),
    "/=": ("SgNotEqualOp", Level.RELATION),
    "<": ("SgLessThanOp", Level.RELATION),
    "<=": ("SgLessOrEqualOp", Level.RELATION),
    ">": ("SgGreaterThanOp", Level.RELATION),
    ">=": ("SgGreaterOrEqualOp", Level.RELATION),
    "//": ("SgConcatenationOp", Level.CONCATENATION),
    "+": ("SgAddOp", Level.SUM),
    "-": ("SgSubtractOp", Level.SUM),
    "*": ("SgMultiplyOp", Level.PRODUCT),
    "/": ("SgDivideOp", Level.PRODUCT),
    "**": ("SgExponentiationOp", Level.POWER),
    "%": ("SgDotExp", Level.PRIMARY),
}
UNARY = {"-": ("SgMinusOp", Level.SUM), "+": ("SgUnaryAddOp", Level.SUM), ".not.": ("SgNotOp", Level.NOT)}
LOGICAL_EQUALITY = {".eqv.": "SgEqualityOp", ".neqv.": "SgNotEqualOp", ".xor.": "SgNotEqualOp"}
"""ROSE has no elements for these; ours carry `logical="1"`."""
SYNONYMS = {".eq.": "==", ".ne.": "/=", ".lt.": "<", ".le.": "<=", ".gt.": ">", ".ge.": ">="}
