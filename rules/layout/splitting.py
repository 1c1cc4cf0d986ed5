"""What splitting an array of structures is in both languages: a new variable for each field."""

import re
from collections.abc import Callable, Iterator
from itertools import count

from xevolver.api import Edit, Element, Expr, Refusal, Statement, Symbol, name_of, node, replace

from .names import Names

Part = Callable[[Element, Element], Element]
"""From an expression and a field's declaration, the expression for that field alone."""
_DIRECTIVE = re.compile(r"(?:\$|#\s*pragma\s+)xev\b.*", re.I)
"""A later one may name a new array."""
_TYPED = ("text", "digest", "line", "column", "end_column", "joined", "sequel")


def declaration_like(old: Element, *entities: Element) -> Element:
    """With the same attributes, and no text of its own. It belongs with the one before it."""
    new = node(str(old.tag), *entities, **{key: value for key, value in old.items() if key not in _TYPED})
    new.set("sequel", "1")
    return new


def require_fixed_fields(definition: Element) -> None:
    """Every build gives the structure the fields that the tree shows."""
    for part in definition.iterfind("SgClassDefinition//*"):
        is_cpp = part.tag == "PreprocessingInfo" and (part.text or "").lstrip().startswith("#")
        if is_cpp or part.tag in ("XevVerbatim", "XevMacroType", "SgFortranIncludeLine"):
            raise Refusal("the structure's fields depend on the preprocessor, or on another file", part)


def in_place_of(old: Element, declarations: list[Element]) -> list[Statement]:
    """The first stands for all of them as a directive's target, as the old one did."""
    if not (old.get("sequel") or old.get("joined")):
        del declarations[0].attrib["sequel"]
    return list(map(Statement, declarations))


def still_whole(paths: list[str], target: Statement, names: Names) -> list[Symbol]:
    """The arrays that a directive names, but for those that have had to follow an earlier one."""
    entities = (
        entity for file in names.project.files if file.root is not None for entity in file.program.root.iter()
    )
    done = {names.key(entity.get("split_from", "")) for entity in entities}
    found = [] if paths else names.chosen([], target)
    for path in paths:
        try:
            found += names.chosen([path], target)
        except Refusal:
            if names.key(re.split(r"\W+", path)[-1]) not in done:
                raise
    return [
        array for array in found if paths or not any(d.get("split_from") for d in names.declarations(array))
    ]


class Splitting:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.family: dict[Symbol, list[Element]] = {}
        """The variables that are split, each with the declarations of its fields."""
        self._new: dict[tuple[str, str], str] = {}

    def new_name(self, old: str, field: Element) -> str:
        """One that no file has, so that it neither hides anything nor is hidden."""
        names = self._names
        key = names.key(old), names.key(name_of(field))
        if key not in self._new:
            stems = (f"{old}_{name_of(field)}{number if number > 1 else ''}" for number in count(1))
            taken = set(map(names.key, self._new.values()))
            free = (stem for stem in stems if names.key(stem) not in taken)
            texts = {file: _DIRECTIVE.sub("", file.text) for file in names.project.files}
            self._new[key] = next(s for s in free if not any(f.mentions([s], texts[f]) for f in texts))
        return self._new[key]

    def renamed(self, old: Element, field: Element, *attributes: str) -> Element:
        new = Expr(old).copy()
        for attribute in attributes or ("name",):
            new.set(attribute, self.new_name(old.get(attribute, ""), field))
        return new

    def repeated(self, item: Element, fields: list[Element], part: Part) -> Edit:
        """An item of a list becomes one for each field."""
        return replace(Expr(item), lambda old: [Expr(part(old.element, field)) for field in fields])

    def directives(self) -> Iterator[Edit]:
        """The lists of OpenMP and OpenACC clauses get all the new names."""
        lines: dict[Element, list[Symbol]] = {}
        for entity in self.family:
            self._names.require_no_sections_in_directives(entity)
            for line in self._names.directives[entity]:
                lines.setdefault(line, []).append(entity)
        for line, entities in lines.items():
            text = self._listed(line[0].get("pragma", "") if len(line) else line.text or "", entities)
            new = Expr(line).copy()
            if len(line):
                new[0].set("pragma", text)
            else:
                new.text = text
                new.attrib.pop("line", None)  # The printer continues the lines that rules make.
            yield replace(Expr(line), Expr(new))

    def _listed(self, text: str, entities: list[Symbol]) -> str:
        names = self._names
        for entity in entities:
            path = r"(?:\w+\s*(?:[%.]|->)\s*)+" if names.is_member(entity) else ""
            pattern = rf"(?<![\w%.>])({path})({'|'.join(names.spellings(entity))})(?=\s*(?:[,)&\\]|$))"

            def listed(found: re.Match[str], entity: Symbol = entity) -> str:
                return ", ".join(found[1] + self.new_name(found[2], field) for field in self.family[entity])

            text = re.sub(pattern, listed, text, flags=0 if names.site.is_c else re.I)
        return text
