"""Where an entity is used in the whole program, and how it passes between procedures."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from xevolver.api import (
    NAMES,
    PROCEDURES,
    SUBSCRIPTED,
    Element,
    Expr,
    File,
    Procedure,
    Program,
    Refusal,
    Site,
    Statement,
    Symbol,
    is_member,
    name_of,
    parent_of,
)

from .completeness import has_main, left_out, read

_TEXTS = ("XevVerbatim", "PreprocessingInfo", "SgPragmaDeclaration", "SgFortranIncludeLine", "SgAsmStmt")


def procedure_of(element: Element) -> Element | None:
    return next(element.iterancestors(*PROCEDURES), None)


def value_of(argument: Element) -> Element:
    """Without its keyword."""
    return argument[0] if argument.tag == "SgActualArgumentExpression" else argument


@dataclass(frozen=True)
class Passing:
    """A call, one procedure that it may reach, and the arguments by that procedure's names for them."""

    call: Element
    procedure: Procedure
    arguments: dict[str, Element] = field(compare=False)


class Receiver(NamedTuple):
    parameter: Symbol
    passing: Passing


class Names(ABC):
    """An entity is a symbol that is one object in every file."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.project = site.project
        self.key = site.key
        self.references = cache(self._references)
        self.passings = cache(self._passings)
        self.callers = cache(self._callers)
        self._files: dict[Element, File | None] = {}
        self.directives: dict[Symbol, list[Element]] = {}
        """The OpenMP and OpenACC lines that name each entity whose references have been sought."""

    @abstractmethod
    def entity(self, name: Element) -> Symbol | None:
        """What a name in the code stands for. None for a member of an unknown type."""

    @abstractmethod
    def lookup(self, name: str, at: Element) -> Symbol: ...

    @abstractmethod
    def designated(self, expression: Element) -> Symbol | None:
        """The variable or member that it is, with no subscript after that."""

    @abstractmethod
    def is_member(self, entity: Symbol) -> bool: ...

    @abstractmethod
    def home(self, entity: Symbol) -> Element | None:
        """The procedure outside which nothing can name it."""

    @abstractmethod
    def position(self, entity: Symbol) -> Procedure | None:
        """The procedure that it is a parameter of."""

    @abstractmethod
    def parameter(self, procedure: Procedure, name: str) -> Symbol: ...

    @abstractmethod
    def _passings(self, call: Element) -> list[Passing]:
        """Empty if what it calls is not known."""

    @abstractmethod
    def _callers(self, procedure: Procedure) -> list[Passing]:
        """It refuses if there may be others."""

    @abstractmethod
    def writes(self, entity: Symbol) -> Iterator[tuple[Element, Element | None]]:
        """Where a scalar may be set, but for being passed in, and to what if that is plain. It may refuse."""

    @abstractmethod
    def declared_by(self, statement: Element) -> list[Symbol]:
        """The arrays and pointers that it declares."""

    @abstractmethod
    def declarations(self, entity: Symbol) -> list[Element]:
        """Its name and type, in each declaration."""

    @abstractmethod
    def member(self, owner: Symbol, name: str) -> Symbol | None: ...

    def chosen(self, paths: list[str], target: Statement) -> list[Symbol]:
        """The arrays that a directive names, such as `a` or `grid.rho`, or else its target's."""
        rest = takewhile(lambda s: s.get("joined") or s.get("sequel"), target.element.itersiblings())
        own = [array for statement in (target.element, *rest) for array in self.declared_by(statement)]
        found = []
        for path in paths:
            first, *members = map(self.key, re.split(r"\s*(?:[.%]|->)\s*", path.strip()))
            entity: Symbol | None = next((e for e in own if e.name == first), None) or self.lookup(
                first, target.element
            )
            for member in members:
                entity = entity and self.member(entity, member)
            if entity is None or entity.flags & {"unknown", "implicit"}:
                raise Refusal(f"no source that is given declares {path} here", target)
            found.append(entity)
        if not paths and not own:
            raise Refusal(
                "its target declares no array", target, "name the array, or put it before the declaration"
            )
        return found or own

    def require_no_sections_in_directives(self, entity: Symbol) -> None:
        self.references(entity)
        pattern = re.compile(rf"\b(?:{'|'.join(self.spellings(entity))})\s*[(\[]", re.I)
        for line in self.directives[entity]:
            if pattern.search(line.text or line.get("text", "")):
                raise Refusal(
                    f"a directive gives {entity.name} subscripts", line, "name the whole array there"
                )

    def spellings(self, entity: Symbol) -> set[str]:
        return {entity.name}

    def file(self, element: Element) -> File | None:
        root = element.getroottree().getroot()
        if root not in self._files:
            self._files[root] = self.project.file_of(Expr(element))
        return self._files[root]

    def program(self, element: Element) -> Program:
        file = self.file(element)
        return file.program if file else self.site.program

    def text(self, element: Element) -> str:
        return self.program(element).writer.spell(element)

    def receivers(self, call: Element, argument: Element) -> list[Receiver]:
        """Empty unless every procedure that the call may reach has a name for the argument."""
        found = [
            Receiver(self.parameter(passing.procedure, name), passing)
            for passing in self.passings(call)
            for name, given in passing.arguments.items()
            if given is argument and name
        ]
        return found if len(found) == len(self.passings(call)) else []

    def suppliers(self, entity: Symbol) -> list[tuple[Element, Passing]]:
        """The arguments that are passed for a parameter."""
        procedure = self.position(entity)
        passings = self.callers(procedure) if procedure else []
        return [(each.arguments[entity.name], each) for each in passings if entity.name in each.arguments]

    def named(self, spellings: Iterable[str], *tags: str, home: Element | None = None) -> Iterator[Element]:
        """The elements with these tags and names, in one procedure or in the whole program."""
        wanted = set(spellings)
        for root in self.roots(wanted, home):
            yield from (found for found in root.iter(*tags) if self.key(name_of(found)) in wanted)

    def _references(self, entity: Symbol) -> list[Element]:
        """The names in the code that stand for it. It refuses if there may be others."""
        home, spellings = self.home(entity), self.spellings(entity)
        if home is None:
            self.require_whole_program(spellings)
        self.directives[entity] = self.require_visible(entity, spellings, home)
        found = []
        for name in self.named(spellings, *NAMES, home=home):
            if self._is_copy(name) or self.is_member(entity) != is_member(name):
                continue
            meant = self.entity(name)
            if meant is entity:
                found.append(name)
            elif meant is None or ("unknown" in meant.flags and "maybe" not in meant.flags):
                origin = f"; it may come from {meant.origin}" if meant and meant.origin else ""
                message = (
                    f"it is not known whether {name_of(name)} here is the {entity.name} in question{origin}"
                )
                raise Refusal(message, name, "give the missing source, with -t or -I")
        return found

    def _is_copy(self, name: Element) -> bool:
        """A Fortran procedure's header repeats the types of its arguments and its result."""
        path = [name, *name.iterancestors()]
        below = next((e for e in path[:-1] if parent_of(e).tag == "SgProcedureHeaderStatement"), None)
        return below is not None and below.tag != "SgFunctionDefinition"

    def require_visible(self, entity: Symbol, spellings: set[str], home: Element | None) -> list[Element]:
        """No text or macro names it. Returns the directives that do."""
        mark = r"(?:[.%]|->)\s*" if self.is_member(entity) else r"(?<![\w.%])(?<!->)"
        pattern = re.compile(rf"{mark}({'|'.join(spellings)})\b", 0 if self.site.is_c else re.I)
        directives = []
        for root in self.roots(spellings, home):
            for holder, text, why in self._texts(root, pattern):
                meant = (self.lookup(name, holder) for name in pattern.findall(text))
                if any(self.is_member(entity) or one is entity or "unknown" in one.flags for one in meant):
                    if why:
                        hint = "write that use out in the code itself"
                        raise Refusal(
                            f"{entity.name} is named where it cannot be changed: {why}", holder, hint
                        )
                    directives.append(holder)
        return directives

    def require_no_text(self, spellings: set[str], home: Element | None) -> None:
        """No call of a procedure is hidden."""
        pattern = re.compile(rf"\b({'|'.join(spellings)})\b", 0 if self.site.is_c else re.I)
        for root in self.roots(spellings, home):
            for holder, text, why in self._texts(root, pattern):
                if why and (found := pattern.search(text)):
                    raise Refusal(f"{found[0]} is named where its arguments cannot be seen: {why}", holder)

    def roots(self, spellings: set[str], home: Element | None) -> list[Element]:
        return (
            [home]
            if home is not None
            else [f.program.root for f in self.project.mentioning(*spellings, *self._pasting)]
        )

    def _texts(self, root: Element, pattern: re.Pattern[str]) -> Iterator[tuple[Element, str, str]]:
        """The code that is only text, and why. There is no reason for a directive."""
        program, file = self.program(root), self.file(root)
        macros = program.expander.macros
        bodies = {
            name: " ".join(_without(macro.body, macro.parameters or ()) for macro in known)
            for name, known in macros.definitions.items()
        }
        revealing = {name: body for name, body in bodies.items() if pattern.search(body)}

        def brought(code: str) -> str:
            return " ".join(revealing.get(name, "") for name in macros.involved_in(code)) if revealing else ""

        for node in root.iter(*_TEXTS):
            loose = program.loose_code(node)
            is_include = node.tag == "SgFortranIncludeLine" or node.get("type") == "6"
            if is_include and file and not (file.is_c and not node.xpath("ancestor::SgFunctionDefinition")):
                text = " ".join(map(read, file.included)) if loose and loose.names_everything else ""
                yield node, " ".join([text, *(loose.names if loose else ())]), "it is in an included file"
            elif not is_include and (loose or node.tag == "XevVerbatim"):
                text = node.get("code") or node.get("text") or node.text or ""
                why = "" if loose and loose.is_directive else loose.why if loose else "it is kept as text"
                yield node, f"{_STRING.sub('', text)} {brought(text)}", why
        pasting = {name for name, body in bodies.items() if "##" in body}
        for node in root.iter(*NAMES, *PROCEDURES):
            if (
                pasting
                and name_of(node) in bodies
                and not pasting.isdisjoint(macros.involved_in(name_of(node)))
            ):
                code = self.text(own if (own := parent_of(node)).tag in SUBSCRIPTED else node)
                made = set(re.findall(r"\w+", " ".join(program.expander.texts(code)))) - set(
                    re.findall(r"\w+", code)
                )
                yield (
                    node,
                    " ".join(f"{word} .{word}" for word in made),
                    f"it is in the macro {name_of(node)}",
                )
            if node.get("verbatim"):
                yield node, node.get("text", ""), "this line could not be parsed"
            elif name_of(node) in bodies:
                yield node, brought(name_of(node)), f"it is in the macro {name_of(node)}"

    def require_no_macro(self, use: Element, is_value: bool) -> None:
        """A macro may do anything with its argument. Most only read or set a single value."""
        macros = self.program(use).expander.macros
        for call in use.iterancestors(*SUBSCRIPTED):
            name = name_of(call[0])
            if name in macros.definitions and name != "assert" and call[0] not in (use, *use.iterancestors()):
                bodies = [m.body for used in macros.involved_in(name) for m in macros.definitions[used]]
                if not is_value or any(_MORE_THAN_READS.search(body) for body in bodies):
                    hint = "write that use out in the code itself"
                    raise Refusal(f"{self.text(use)} is an argument of the macro {name}", use, hint)

    def require_whole_program(self, spellings: set[str]) -> None:
        if not self._has_main:
            message = f"other files may use {min(spellings)}, since the main program is not among the sources"
            raise Refusal(message, (), "give all sources with -t, or under [project] in xev.toml")
        for path in left_out(self.project, spellings):
            hint = "give all sources with -t, or under [project] in xev.toml"
            raise Refusal(f"{path} seems to be part of the program, and may use {min(spellings)}", (), hint)

    def require_own_language(self, name: str, at: Element) -> None:
        """For what the linker knows by name."""
        spellings = [name[:-1] if name.endswith("_") else f"{name}_"]
        for file in self.project.foreign:
            if file.mentions(spellings) or (
                self.site.is_c and file.mentions([name]) and file.mentions(["bind"])
            ):
                raise Refusal(f"{file.path} may use {name} from another language", at)

    @cached_property
    def _pasting(self) -> list[str]:
        """The program's macros that may put any name together."""
        paths = {path for file in self.project.files for path in (file.path, *file.included)}
        return [name for path in paths for name in _PASTING.findall(read(path))]

    @cached_property
    def _has_main(self) -> bool:
        return has_main(self.project)


_PASTING = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(?:.*\\\r?\n)*.*##", re.M)
_STRING = re.compile(r'"[^"\n]*"|\'[^\'\n]*\'')
_MORE_THAN_READS = re.compile(r"(?<!&)&(?!&)|\bcall\b|#", re.I)


def _without(body: str, parameters: Iterable[str]) -> str:
    return re.sub(r"\w+", lambda word: "" if word[0] in parameters else word[0], _STRING.sub("", body))
