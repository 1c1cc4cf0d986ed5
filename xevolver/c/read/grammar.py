"""pycparser's grammar of expressions and declarations, taught GNU C and unexpanded macros.

It parses marks, not text: each name and literal is a numbered slot such as `{3}`. A name is a type
where nothing else could stand, so only a few shapes depend on knowing the typedefs.
"""

import re
from functools import lru_cache
from typing import Any, TypeAlias

from pycparser import c_ast
from pycparser.c_lexer import CLexer, Token
from pycparser.c_parser import CParser, ParseError

from xevolver.c.read import tokens
from xevolver.c.read.tokens import MARK, NAME, TYPE_NAME, WORD, closing, marks_of

Node: TypeAlias = Any
"""One of pycparser's. Its `coord` is a position in the marks."""

_LITERALS = (*tokens.NUMBERS, *tokens.CHARACTERS, *tokens.STRINGS)
_SPECIFIER, _QUALIFIER = marks_of(*tokens.SPECIFIERS), marks_of(*tokens.QUALIFIERS)
_OPERAND = f"nT~!{{{marks_of(*_LITERALS, 'sizeof', *tokens.ALIGNOF)}"
_BRACKETED_TYPE = re.compile(
    rf"\((?:[{_SPECIFIER}]|T[)*\[]|T\(\*|[nT]+[{_SPECIFIER}]|[nT]+\*+[){_QUALIFIER}]|[nT]\**\(\*\)"
    rf"|n\)(?:[{_OPERAND}]|[{marks_of('++', '--')}]n)|n(?:\[[^][]*\])+\)\{{)"
)
_BARE_NAMES = re.compile(r"\([nT](?:,[nT])*\)")
_STRING_RUN = re.compile(rf"[nT]*[{marks_of(*tokens.STRINGS)}]")
_ATOMS = ("ID", "INT_CONST_DEC")
_AFTER_OPERAND = frozenset({"COMMA", "RPAREN", "RBRACKET", "SEMI"})
_SPECIFIER_TYPES = frozenset({"CONST", "STATIC", "TYPEDEF", "_ATOMIC"})
_LEXER = CLexer(error_func=lambda *_: None)


def _token_types() -> dict[str, str]:
    types = {}
    for mark, word in WORD.items():
        _LEXER.input(word)
        types[mark] = _LEXER.token().type
    groups = {
        "INT": tokens.SCALARS,
        "CONST": tokens.QUALIFIERS,
        "STATIC": tokens.STORAGE[1:],
        "TYPEOF": tokens.TYPEOF,
        "SIZEOF": tokens.ALIGNOF,
        "DECORATION": (*tokens.DECORATIONS, *tokens.ASM),
        "NOT": ("__real__", "__imag__", "__extension__"),
        "INT_CONST_DEC": _LITERALS,
        "__BUILTIN_VA_ARG": ("va_arg",),
        "STRAY": ("__label__",),
    }
    types |= {MARK[word]: type for type, words in groups.items() for word in words}
    return types | {NAME: "ID", TYPE_NAME: "ID", tokens.STRAY: "STRAY"}


_TYPES = _token_types()
_SLOTS = {NAME: "{%d}", TYPE_NAME: "{%d}", tokens.STRAY: "{%d}"}
_SLOTS |= {MARK[word]: "{%d}" for word in _LITERALS}
_SLOTS |= {MARK[word]: word[:-1] + '{%d}"' for word in tokens.STRINGS}


@lru_cache(maxsize=1 << 13)
def _token(mark: str, at: int) -> Token:
    """Shapes share these, so they are replaced and never changed."""
    return Token(_TYPES[mark], _SLOTS[mark] % at if mark in _SLOTS else WORD[mark], 0, at, "")


class ClosureDecl(c_ast.FuncDecl):  # type: ignore[misc]
    """Parameters that follow the word `closure`."""


class Grammar(CParser):  # type: ignore[misc]
    """One run of marks. Bodies of structs and of statement expressions have been emptied."""

    def __init__(self, marks: str, at_file_scope: bool = False, closures: tuple[int, ...] = ()) -> None:
        """`closures` are the opening brackets that followed that word."""
        self.closures = closures
        self._dialect, self.clex = "legacy", _LEXER
        self.marks = marks
        self.tokens: list[Token] = list(map(_token, marks, range(len(marks))))
        self.tokens += [Token("END", "", 0, len(marks), "")] * 3
        self.at = 0
        self.expects_prototype = at_file_scope
        self.is_definition = False
        self.is_abstract = False
        self.open_groups = 0

    # pycparser's token stream and scopes, replaced by a list and by the marks.

    def _peek(self, k: int = 1) -> Token:
        return self.tokens[self.at + k - 1]

    def _peek_type(self, k: int = 1) -> Any:
        return self.tokens[self.at + k - 1].type

    def _advance(self) -> Token:
        token = self.tokens[self.at]
        if token.type == "END":
            raise ParseError
        self.at += 1
        return token

    def _accept(self, token_type: str) -> Token | None:
        return self._advance() if self.tokens[self.at].type == token_type else None

    def _mark(self) -> int:
        return self.at

    def _reset(self, mark: int) -> None:
        self.at = mark

    def _tok_coord(self, tok: Token) -> Any:
        return tok.column

    def _is_type_in_scope(self, name: str) -> bool:
        return False

    def _add_identifier(self, name: str, coord: int) -> None:
        pass

    _add_typedef_name = _add_identifier

    def _after_brackets(self, opening: int) -> int:
        end = closing(self.marks, self.tokens[opening].column)
        if end < 0:
            raise ParseError
        return next(at for at in range(opening, len(self.tokens)) if self.tokens[at].column > end)

    def _merged(self, at: int) -> Token:
        """Make one token of a word and any bracketed arguments after it."""
        if self.tokens[at + 1].type == "LPAREN":
            end = self._after_brackets(at + 1)
            text = ""
            for token in self.tokens[at:end]:
                is_tight = token.value in "(),[]" or text[-1:] in "(["
                value = token.value * 2 if token.type in ("LBRACE", "RBRACE") else token.value
                text += value if is_tight and text[-1:] != "," else f" {value}"
            self.tokens[at:end] = [Token(self.tokens[at].type, text, 0, self.tokens[at].column, "")]
        return self.tokens[at]

    def _retype(self, at: int, type: str) -> None:
        self.tokens[at] = Token(type, self.tokens[at].value, 0, self.tokens[at].column, "")

    # What the reader asks for.

    def expression(self) -> Node:
        return self._parse_expression()

    def declaration(self) -> list[Node]:
        """With its semicolon."""
        return list(self._parse_declaration())

    def member(self) -> list[Node]:
        return list(self._parse_struct_declaration() or ())

    def function_header(self) -> tuple[Node, list[Node]]:
        """The function, and the declarations of an old-style definition's parameters."""
        self.is_definition = True
        specifiers, _, _ = self._parse_specifiers(allow_storage_and_function=True)
        if not specifiers or not specifiers["type"]:
            specifiers = self._add_declaration_specifier(specifiers, c_ast.IdentifierType([]), "type")
        declarator = self._parse_id_declarator()
        self.is_definition = False
        function = self._build_declarations(specifiers, [{"decl": declarator}])[0]
        return function, self._parse_declaration_list()

    def take(self, word: str) -> bool:
        is_next = self.marks.startswith(MARK[word], self._peek().column)
        self.at += is_next
        return is_next

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise ParseError

    def finish(self) -> None:
        if self._peek_type() != "END":
            raise ParseError

    # Declarations.

    def _starts_declaration(self, tok: Token | None = None) -> Any:
        return (tok or self._peek()).type in ("ID", "DECORATION") or super()._starts_declaration(tok)

    def _parse_type_name(self) -> Node:
        self.is_abstract = True
        return super()._parse_type_name()

    def _parse_specifiers(self, *, allow_storage_and_function: bool) -> Any:
        """Decide which name is the type and which is declared. The rest are macros such as `API`."""
        is_abstract, self.is_abstract = self.is_abstract, False
        words, type_at, end = self._specifier_run()
        names = [at for at in words if self.tokens[at].type == "ID"]
        if names and not is_abstract and self._is_declared(names, type_at, end):
            declared = names.pop()
            words = words[: words.index(declared)]
        if type_at is None and names:
            known = [at for at in names if self.marks[self.tokens[at].column] == TYPE_NAME]
            type_at = (known or names)[-1]
        for at in words:
            is_leading = not is_abstract and (type_at is None or at < type_at)
            self._retype(at, "TYPEID" if at == type_at else "STATIC" if is_leading else "CONST")
        return super()._parse_specifiers(allow_storage_and_function=True)

    def _specifier_run(self) -> tuple[list[int], int | None, int]:
        """Where its names and decorations are, where a type keyword is, and where it ends."""
        words: list[int] = []
        type_at = None
        at = self.at
        while True:
            token, has_arguments = self.tokens[at], self.tokens[at + 1].type == "LPAREN"
            if token.type == "DECORATION":
                self._merged(at)
                words.append(at)
            elif token.type == "ID" or token.value == "__extension__":
                if has_arguments and type_at is None and not words and not self._is_old_style(at):
                    after = self.tokens[self._after_brackets(at + 1)]
                    if after.type == "TIMES" or self._starts_declaration(after):
                        self._merged(at)
                words.append(at)
            elif token.type in ("STRUCT", "UNION", "ENUM"):
                type_at = at
                while self.tokens[at + 1].type == "DECORATION":
                    at += 1
                    self._merged(at)
                at += self.tokens[at + 1].type == "ID"
                at = self._after_brackets(at + 1) - 1 if self.tokens[at + 1].type == "LBRACE" else at
            elif token.type in ("TYPEOF", "_ATOMIC") and has_arguments:
                type_at, at = at, self._after_brackets(at + 1) - 1
            elif token.type in ("INT", "TYPEID"):
                type_at = at if type_at is None else type_at
            elif token.type not in _SPECIFIER_TYPES:
                return words, type_at, at
            at += 1

    def _is_old_style(self, at: int) -> bool:
        has_names = _BARE_NAMES.match(self.marks, self.tokens[at + 1].column)
        return self.is_definition and self.marks.endswith(";") and bool(has_names)

    def _is_declared(self, names: list[int], type_at: int | None, end: int) -> bool:
        """Whether the last name in a run of specifiers is the start of the declarator."""
        following = self.tokens[end].column
        if self.marks.startswith(("*", "(*"), following):
            return False
        if any(token.type != "DECORATION" for token in self.tokens[names[-1] + 1 : end]):
            return False
        if type_at is not None:
            return True
        is_known_type = self.marks[self.tokens[names[-1]].column] == TYPE_NAME
        if is_known_type and self.marks.startswith("(", following):
            return False
        return len(names) > 1 or (self.is_definition and not self.marks.startswith("(n)(", following))

    def _parse_attribute_specifier_sequence(self) -> list[str]:
        found = []
        while self.tokens[self.at].type == "DECORATION":
            found.append(self._merged(self.at).value)
            self.at += 1
        return found

    def _parse_pointer(self) -> Node:
        at = self.at
        while (type := self.tokens[at].type) in ("TIMES", "CONST", "_ATOMIC", "ID", "DECORATION"):
            if type == "DECORATION":
                self._merged(at)
            elif type == "ID" and self.tokens[at + 1].type not in ("ID", "TIMES", "CONST"):
                break
            if type in ("ID", "DECORATION"):
                self._retype(at, "CONST")
            at += 1
        return super()._parse_pointer()

    def _parse_direct_declarator(self, kind: str, allow_paren: bool = True) -> Node:
        # No function returns a function, so in `SUFFIXED(f)(int n)` the first part is a macro for the name.
        is_call = self._peek_type() == "ID" and self._peek_type(2) == "LPAREN"
        if is_call and self.tokens[self._after_brackets(self.at + 1)].type == "LPAREN":
            self._merged(self.at)
        is_group = self._peek_type() == "LPAREN"
        if is_group and not self.marks.startswith(("(*", "(n)", "(T)"), self._peek().column):
            raise ParseError  # Such as `(CALLBACK f)`, where the tree has no place for the brackets.
        self.open_groups += is_group
        try:
            declarator = innermost = super()._parse_direct_declarator(kind, allow_paren)
        finally:
            self.open_groups -= is_group
        while not isinstance(innermost, c_ast.TypeDecl):
            innermost = innermost.type
        while self._peek_type() in ("ID", "DECORATION") and not (self.is_definition or self.open_groups):
            innermost.attributes = [*(innermost.attributes or ()), self._merged(self.at).value]
            self.at += 1
        return declarator

    def _parse_function_decl(self, base_decl: Node) -> Node:
        """Parameters, or else the arguments of a macro that stands for a declarator."""
        start, saved = self.at, self.tokens[:]
        state = self.is_definition, self.expects_prototype
        is_closure = self._peek().column in self.closures
        names = None if is_closure else _BARE_NAMES.match(self.marks, self._peek().column)
        may_be_macro = isinstance(base_decl, c_ast.TypeDecl)
        is_list = names and NAME in names[0] and (self.is_definition or (may_be_macro and not state[1]))
        self.is_definition = self.expects_prototype = False
        try:
            if not is_list:
                try:
                    found = super()._parse_function_decl(base_decl)
                    return ClosureDecl(found.args, found.type, found.coord) if is_closure else found
                except ParseError:
                    if not may_be_macro or state[0] or is_closure:
                        raise
                    self.at, self.tokens = start, saved
            self.expect("(")
            arguments = self._parse_argument_expression_list()
            self.expect(")")
            return c_ast.FuncDecl(arguments, None, base_decl.coord)
        finally:
            self.is_definition, self.expects_prototype = state

    def _parse_struct_or_union_specifier(self) -> Node:
        return self._with_body_position(super()._parse_struct_or_union_specifier())

    def _parse_enum_specifier(self) -> Node:
        return self._with_body_position(super()._parse_enum_specifier())

    def _with_body_position(self, tagged: Node) -> Node:
        tagged.coord = self.tokens[self.at - 1].column
        return tagged

    def _parse_typeof_specifier(self) -> Node:
        word = self._advance()
        is_type = _BRACKETED_TYPE.match(
            self.marks[: closing(self.marks, word.column + 1) + 1], word.column + 1
        )
        self.expect("(")
        operand = self._parse_type_name() if is_type else self._parse_expression()
        self.expect(")")
        return c_ast.TypeOf(word.value, operand, word.column)

    # Expressions.

    def _try_parse_paren_type_name(self) -> Any:
        if _BRACKETED_TYPE.match(self.marks, self.tokens[self.at].column):
            return super()._try_parse_paren_type_name()
        return None

    def _parse_expression(self) -> Node:
        if self._peek_type() == "COLON" and self.tokens[self.at - 1].type == "CONDOP":
            return c_ast.EmptyStatement()
        return super()._parse_expression()

    def _parse_assignment_expression(self) -> Node:
        # Most arguments and subscripts are one token, and need not descend through every precedence.
        if self.tokens[self.at + 1].type in _AFTER_OPERAND and self.tokens[self.at].type in _ATOMS:
            return self._parse_atom()
        return super()._parse_assignment_expression()

    def _parse_cast_expression(self) -> Node:
        if self.tokens[self.at].type in _ATOMS:
            return self._parse_postfix_expression()
        if self._accept("LAND"):
            return c_ast.Goto(self._expect("ID").value)
        return super()._parse_cast_expression()

    def _parse_primary_expression(self) -> Node:
        token = self.tokens[self.at]
        if _STRING_RUN.match(self.marks, token.column):
            return self._parse_strings()
        if token.type in _ATOMS:
            return self._parse_atom()
        if self.marks.startswith("({})", token.column):
            self.at += 4
            return c_ast.Compound(None, token.column + 1)
        if self._accept("LPAREN"):
            inner = self._parse_expression()
            self.expect(")")
            return c_ast.UnaryOp("()", inner, token.column)
        if token.type == "__BUILTIN_VA_ARG":
            self.at += 1
            self.expect("(")
            arguments = self._parse_assignment_expression()
            self.expect(",")
            type = self._parse_type_name()
            self.expect(")")
            return c_ast.BinaryOp(token.value, arguments, type, token.column)
        return super()._parse_primary_expression()

    def _parse_atom(self) -> Node:
        token = self._advance()
        if token.type == "ID":
            return c_ast.ID(token.value, token.column)
        return c_ast.Constant(WORD[self.marks[token.column]], token.value, token.column)

    def _parse_strings(self) -> Node:
        """Adjacent strings, and macros among them."""
        parts = []
        while self._peek_type() == "ID" or self._peek().value.endswith('"'):
            parts.append(self._parse_atom())
            if isinstance(parts[-1], c_ast.ID) and self._accept("LPAREN"):
                parts[-1] = c_ast.FuncCall(parts[-1], self._parse_argument_expression_list())
                self.expect(")")
        return parts[0] if len(parts) == 1 else c_ast.DeclList(parts)

    _parse_unified_string_literal = _parse_strings
