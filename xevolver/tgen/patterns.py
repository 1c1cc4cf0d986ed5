"""From a piece of a rule file to a pattern: the same tree, with holes where its variables stand."""

from collections.abc import Sequence

from xevolver.engine.directives import Clause, parse_clauses
from xevolver.tgen.entities import common_type, is_bare
from xevolver.tgen.folded import CLAUSE, CLAUSES, CODE, DIRECTIVE, TARGET, TERMS, spell, words_of
from xevolver.tgen.shapes import COUNTED, HOLE, LISTS, SLOT
from xevolver.tgen.values import written
from xevolver.tgen.variables import ANY, Declaration, Variables
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import duplicate, node
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import COMMENT, ENTITY, LAYOUT, VERBATIM, Element

_MARKER = "xevtgen_var"
_PLACES = {"exp": "an expression", "stmt": "a statement", "term": "an argument", "clause": "a clause"}
_PLACES |= {"name": "a name", "value": "a literal", "ends": "a closing directive"}
_SLOTS = {"name": "name", "result": "name", "slabel": "name", "lname": "name", "uname": "name"}
_SLOTS |= {"value": "value", "label": "value", "nlabel": "value", "elabel": "value"}
_MARKED = ("SgAssignOp", "SgPointerAssignOp", "SgExprListExp")


def _is_marker(element: Element | None) -> bool:
    return element is not None and element.get("name", "").lower() == _MARKER


def clauses_of(clauses: Element, program: Program) -> list[Clause]:
    """Those after the sentinel, read from a folded directive."""
    return parse_clauses(" ".join(spell(clause, program) for clause in clauses[1:]))


class Patterns:
    def __init__(self, variables: Variables, program: Program) -> None:
        self.variables = variables
        self.program = program

    def of(self, items: Sequence[Element], side: str) -> Element:
        """An element named `src` or `dst` that holds the pattern. Only a destination keeps comments."""
        pattern = node(side)
        for item in items:
            self._add(item, pattern, side)
        return pattern

    def _add(self, old: Element, parent: Element, side: str, depth: int = 0) -> None:
        if old.tag == COMMENT:
            if side == "dst" and not old.get("within") and (old.text or "").strip():
                parent.append(duplicate(old))
                parent[-1].attrib.pop("line", None)
                parent[-1].text = old.text if old.get("trailing") else (old.text or "").lstrip()
            return
        if old.tag == VERBATIM or (old.tag == CODE and old.get("code")):
            code = old.get("code") or old.get("text", "").strip()
            raise XevError(f"cannot parse `{code}`, so it cannot be part of a pattern", old)
        try:
            new = self._counted(old, side, depth) if old.tag == DIRECTIVE else None
            new = self._hole(old, side, depth) if new is None else new
            is_whole = new is not None
            new = self._plain(old) if new is None else new
        except XevError as error:
            error.places = error.places or [old]
            raise
        parent.append(new)
        is_rule = old.tag == DIRECTIVE and words_of(old)[:1] == ["tgen"]
        for child in old.iterchildren(COMMENT) if is_whole else old:
            self._add(child, new, side, depth + is_rule)

    def _plain(self, old: Element) -> Element:
        new = node("SgExprStatement" if old.tag == "SgStatementFunctionStatement" else str(old.tag))
        new.attrib.update({n: v for n, v in old.items() if n not in LAYOUT and n not in ("kept", "was")})
        for attribute, kind in _SLOTS.items():
            found = self.variables.get(old.get(attribute)) if attribute in old.attrib else None
            if found is None or (old.tag == CLAUSE and old.getprevious() is None):
                continue
            is_named = kind == "name" and found["kind"] in ("exp", ANY) and "list" not in found
            if found["kind"] == kind or is_named or (found["kind"] == "name" and old.tag == "xev_string"):
                new.append(self._mark(SLOT, found, old, attribute=attribute))
            elif kind == "name":
                raise self._misplaced(found, "name")
        return new

    def _mark(self, tag: str, declared: Declaration, old: Element, **more: str) -> Element:
        holders = (each for each in (old, *old.iterancestors()) if each.get("line"))
        holder = next(holders, old)
        where = {"at": holder.get("line", ""), "quote": holder.get("text", "")}
        return node(tag, **(declared | where | more))

    def _misplaced(self, found: Declaration, place: str) -> XevError:
        kind = f"{found['kind']} " * (found["kind"] != ANY) + ("list" if "list" in found else "variable")
        return XevError(f"the {kind} {found['var']} cannot stand for {_PLACES[place]}")

    def _counted(self, old: Element, side: str, depth: int) -> Element | None:
        if depth or words_of(old)[:2] != ["tgen", "for"]:
            return None
        arguments = clauses_of(old[0], self.program)[1].arguments
        if side != "dst" or len(arguments) != 3 or len(old.findall(TARGET)) != 1:
            raise XevError("write `tgen for(k, first, last) begin` ... `end`, in a destination")
        first, last = (written(self.variables.formula(bound)) for bound in arguments[1:])
        key, outside = self.variables.key(arguments[0]), dict(self.variables.declared)
        self.variables.declared.setdefault(key, {"var": key, "kind": "exp"})
        counted = self._mark(COUNTED, {"var": key}, old, first=first, last=last)
        counted.extend(self.of(list(old[1]), side))
        self.variables.declared = outside
        return counted

    def _hole(self, old: Element, side: str, depth: int) -> Element | None:
        name, place, is_required = self._candidate(old)
        found = None if name is None else self.variables.get(name)
        if found is None:
            if is_required and not depth:
                self.variables.require(name or "")
            return None
        if found["kind"] not in (place, ANY):
            is_slot = found["kind"] in ("name", "value") and not is_required
            if is_slot or (place, found["kind"]) == ("stmt", "exp") == (place, self._kind_of_marked(old)):
                return None
            if {place, found["kind"]} == {"term", "exp"} and (place == "term" or side == "dst"):
                return self._mark(HOLE, found, old, place=place)
            if old.tag in ("xev_integer", "xev_string") or str(old.tag).endswith("Val"):
                return None
            raise self._misplaced(found, place)
        hole = self._mark(HOLE, found, old, place=place)
        if old.get("paren"):
            hole.set("paren", "1")
        if old.tag == ENTITY:
            hole.set("entity", "1")
            typed = common_type([old], self.program.is_c)
            if typed is not None and next(old.iterancestors()).tag != "SgFunctionParameterList":
                self._add(node(ENTITY, typed)[0], hole, side, depth)
        return hole

    def _kind_of_marked(self, statement: Element) -> str:
        """`v = xevtgen_var` is a statement, or with an exp variable the assignment in one."""
        return "exp" if statement.tag != DIRECTIVE and statement[0].tag == "SgAssignOp" else ""

    def _candidate(self, old: Element) -> tuple[str | None, str, bool]:
        """The variable that it would stand for, its kind of place, and whether it can mean nothing else."""
        tag, parent = old.tag, next(old.iterancestors())
        if tag == DIRECTIVE and words_of(old) == ["tgen", "stmt"] and len(old[0][2]) == 1:
            return spell(old[0][2][0], self.program).strip("'"), "stmt", True
        if tag == CLAUSES and len(old) == 2 and old[1].get("name") == "tgen_ends" and len(old[1]) == 1:
            return spell(old[1][0], self.program).strip("'"), "ends", True
        if tag == "SgExprStatement" and parent.tag in LISTS and len(inner := old[0]) == 2:
            if inner.tag == "SgAssignOp" and _is_marker(inner[1]):
                return inner[0].get("name"), "stmt", True
            is_call = inner.tag == "SgFunctionCallExp" and inner[0].get("name", "").lower() == "xev_exec"
            if is_call and len(inner[1]) == 1:
                return inner[1][0].get("name"), "stmt", True
        if tag in _MARKED and len(old) == 2 and _is_marker(old[1]):
            return old[0].get("name"), "exp", True
        if tag == "SgCommonBlockObject" and _is_marker(old.find("*/*")):
            return old.get("name"), "exp", True
        if tag == "SgDataStatementGroup" and _is_marker(old.find("*/*/*")):
            return (
                next((value.get("value") for value in old[-1].iter() if value.get("value")), ""),
                "exp",
                True,
            )
        if tag == "SgFormatItem" and old.get("single") and len(old) == 1:
            return old[0].get("value"), "exp", False
        if tag == "SgRenamePair" and old.get("lname") == old.get("uname"):
            return old.get("lname"), "exp", False
        if tag == ENTITY and parent.tag in ("SgVariableDeclaration", "SgFunctionParameterList"):
            return old.get("name") if is_bare(old, self.program.is_c) else None, "exp", False
        if tag == CLAUSE and old.getprevious() is not None and not len(old):
            found = self.variables.get(old.get("name"))
            return old.get("name") if found and found["kind"] != ANY else None, "clause", False
        if tag in TERMS and not len(old) and tag != "xev_func_call":
            return old.get("name", old.get("value")), "term", False
        if tag == "SgVarRefExp" or str(tag).endswith("Val"):
            return old.get("name", old.get("value")), "exp", False
        return None, "", False
