"""Spell declarations, other specification statements, and the first lines of program units."""

from collections.abc import Callable

from xevolver.fortran.declared import attribute_words, statement_list, unwrap_type
from xevolver.fortran.lexical import quote
from xevolver.fortran.write.expressions import ExpressionSpeller, parts, required, string_literal, unknown
from xevolver.tree.vocabulary import ATTRIBUTE_KEYWORDS, INTENT_NAMES, INTENTS, Element

_ATTRIBUTE_ORDER = """public private protected abstract extends bind parameter dimension allocatable pointer
    in out inout optional value save target volatile asynchronous external intrinsic""".split()
_UNIT_WORDS = {"1": "function", "2": "subroutine", "3": "block data", "4": "procedure"}


def unit_word(unit: Element) -> str:
    """The word after END."""
    if unit.tag == "SgModuleStatement":
        return "submodule" if unit.get("ancestor") else "module"
    return "program" if unit.tag == "SgProgramHeaderStatement" else _UNIT_WORDS[required(unit, "kind")]


class SpecificationSpeller(ExpressionSpeller):
    def specification(self, node: Element) -> str | None:
        """None if the element is no specification. A declaration of mixed types takes several lines."""
        spell = _SPELLINGS.get(str(node.tag))
        return spell(self, node) if spell else None

    def _binding(self, node: Element) -> str:
        label = node.get("bind_expression") or (node.get("bind") and quote(node.get("bind", "")))
        return f"{self.word('bind(c')}{self.word(', name=') + label if label else ''})"

    def _attributes(self, node: Element, pointer: bool = False, shape: str = "") -> str:
        words = attribute_words(node) - {"dimension"}
        words |= {word for word, given in (("pointer", pointer), ("dimension", shape)) if given}
        words |= {"pass"} if node.get("pass_argument") else set()
        others = [
            word for word in node.get("attributes", "").split(",") if word and word not in _ATTRIBUTE_ORDER
        ]
        arguments = {"dimension": shape, "extends": node.get("extends"), "pass": node.get("pass_argument")}
        spelt = []
        for word in dict.fromkeys([*_ATTRIBUTE_ORDER, *others, "pass"]):
            if word in words:
                text = self.word(f"intent({word})" if word in INTENTS else word)
                text += f"({arguments[word]})" if arguments.get(word) else ""
                spelt.append(f", {self._binding(node) if word == 'bind' else text}")
        return "".join(spelt)

    def _declaration(self, node: Element) -> str:
        entities = [child for child in parts(node) if child.tag == "SgInitializedName"]
        if entities[0].get("prev"):
            pairs = zip(entities[::2], entities[1::2], strict=True)
            return self.word("pointer ") + ", ".join(
                f"({p.get('name')}, {self._entity(t, '')})" for p, t in pairs
            )
        if node.get("enumerator"):
            return self.word("enumerator :: ") + ", ".join(self._entity(entity, "") for entity in entities)
        lines: list[tuple[str, bool, list[Element]]] = []
        for entity in entities:
            type, _, is_pointer = unwrap_type(entity)
            if type is None:
                raise unknown(entity, "entity: it has no type")
            spelling = self.scalar_type(type)
            if type.get("sized"):
                plain = (unwrap_type(other)[0] for other in entities)
                base = next((other for other in plain if other is not None and not other.get("sized")), None)
                spelling = spelling.partition("*")[0] if base is None else self.scalar_type(base)
            if not lines or lines[-1][:2] != (spelling, is_pointer):
                lines.append((spelling, is_pointer, []))
            lines[-1][2].append(entity)
        return "\n".join(self._declaration_line(node, *line) for line in lines)

    def _declaration_line(self, node: Element, type: str, pointer: bool, entities: list[Element]) -> str:
        shapes = [unwrap_type(entity)[1] for entity in entities]
        shared = [
            shape for shape in shapes if shape is not None and next(shape.iterancestors()).get("shared")
        ]
        common = self.subscripts(shared[0]) if shared and all(shape is not None for shape in shapes) else ""
        attributes = self._attributes(node, pointer, common)
        initialised = any(entity.find("SgAssignInitializer") is not None for entity in entities)
        colons = " ::" if attributes or initialised or node.get("colons") != "0" else ""
        return f"{type}{attributes}{colons} " + ", ".join(self._entity(entity, common) for entity in entities)

    def _entity(self, entity: Element, common_shape: str) -> str:
        type, shape, _ = unwrap_type(entity)
        text = required(entity, "name")
        if shape is not None:
            bounds = self.subscripts(shape)
            is_common = bounds == common_shape and next(shape.iterancestors()).get("shared")
            text += "" if is_common else f"({bounds})"
        for coshape in entity.iterchildren("XevCoshape"):
            text += f"[{self.subscripts(coshape)}]"
        if type is not None and type.get("sized"):
            text += self.selector(type)
        for child in parts(entity):
            if child.tag == "XevDataInitializer":
                text += self._data_values(child)
            elif str(child.tag).endswith("Initializer"):
                text += f" {'=>' if child.get('pointer') else '='} {self.expression(child)}"
        return text

    def _data_values(self, holder: Element) -> str:
        values = []
        for value in holder.iterchildren("SgDataStatementValue"):
            listed, *repeated = parts(value)
            values.append("*".join(map(self.expression, repeated)) if repeated else self.expression(listed))
        return f" /{', '.join(values)}/"

    def _attribute_statement(self, node: Element) -> str:
        keyword = ATTRIBUTE_KEYWORDS[required(node, "kind")]
        children = parts(node)
        if keyword == "data":
            sets = (
                self.expressions(group.iterfind("SgDataStatementObject/*")) + self._data_values(group)
                for group in children
            )
            return f"{self.word('data')} {', '.join(sets)}"
        items = ", ".join(
            c.get("value", "") if c.tag == "SgStringVal" else self.expression(c) for c in children
        )
        if keyword == "parameter":
            return f"{self.word('parameter')} ({items})"
        head = self._binding(node) if keyword == "bind" else self.word(keyword)
        if keyword in ("intent", "attributes"):
            head += self.word(f"({node.get('attributes') or INTENT_NAMES[required(node, 'intent')]})")
        return f"{head}{' ::' * bool(node.get('colons'))} {items}" if items else head

    def _use(self, node: Element) -> str:
        only = node.get("only") == "1"
        pairs = [(required(pair, "lname"), required(pair, "uname")) for pair in parts(node)]
        names = ", ".join(
            local if local == remote and only else f"{local} => {remote}" for local, remote in pairs
        )
        nature = self.word(f", {node.get('nature')} ::") if node.get("nature") else ""
        tail = self.word(", only: ") if only else ", " * bool(names)
        return f"{self.word('use')}{nature} {required(node, 'name')}{tail}{names}".rstrip()

    def _implicit(self, node: Element) -> str:
        specs: list[tuple[str, list[str]]] = []
        for entry in parts(node):
            type = self.scalar_type(entry[0])
            if not specs or specs[-1][0] != type:
                specs.append((type, []))
            specs[-1][1].append(required(entry, "name"))
        none = self.word("none" + (f" ({node.get('none')})" if node.get("none") else ""))
        return self.word("implicit ") + (
            ", ".join(f"{type} ({', '.join(letters)})" for type, letters in specs) or none
        )

    def _import(self, node: Element) -> str:
        mode = {"only": ", only: ", None: " "}.get(node.get("mode"), f", {node.get('mode')}")
        return (self.word("import" + mode) + self.expressions(parts(node))).rstrip()

    def _common(self, node: Element) -> str:
        blocks = [f"/{block.get('name', '')}/ {self.expression(block[0])}" for block in parts(node)]
        return self.word("common ") + " ".join(blocks).removeprefix("// ")

    def _equivalence(self, node: Element) -> str:
        return self.word("equivalence ") + ", ".join(
            f"({self.expression(one)})" for one in parts(parts(node)[0])
        )

    def _namelist(self, node: Element) -> str:
        groups = (f"/{required(g, 'group')}/ {required(g, 'names').replace(',', ', ')}" for g in parts(node))
        return self.word("namelist ") + " ".join(groups)

    def _format(self, node: Element) -> str:
        return f"{self.word('format')} ({self._format_items(node)})"

    def _format_items(self, holder: Element) -> str:
        items = []
        for item in holder.iterchildren("SgFormatItem"):
            text = item.find("SgStringVal")
            if text is None:
                spelt = f"({self._format_items(item)})"
            elif text.get("hollerith"):
                spelt = string_literal(text)
            elif item.get("single") or item.get("double"):
                spelt = quote(required(text, "value"), "'" if item.get("single") else '"')
            else:
                spelt = required(text, "value")
            items.append(item.get("repeat", "") + spelt)
        return ", ".join(items)

    def _bound(self, node: Element) -> str:
        pairs = ((required(binding, "name"), binding.get("target")) for binding in parts(node))
        return ", ".join(f"{name} => {target}" if target else name for name, target in pairs)

    def _procedure_declaration(self, node: Element) -> str:
        interface = "" if node.get("interface") is None else f"({node.get('interface')})"
        attributes = self._attributes(node, bool(node.get("pointer")))
        colons = " ::" if attributes or node.get("colons") != "0" else ""
        return f"{self.word('procedure')}{interface}{attributes}{colons} {self._bound(node)}"

    def _generic(self, node: Element) -> str:
        head = self.word("generic") + self._attributes(node)
        return f"{head} :: {required(node, 'name')} => {self._bound(node)}"

    def _derived_type(self, node: Element) -> str:
        attributes = self._attributes(node)
        parameters = f"({node.get('parameters')})" if node.get("parameters") else ""
        colons = " ::" if attributes or node.get("colons") != "0" else ""
        return f"{self.word('type')}{attributes}{colons} {required(node, 'name')}{parameters}"

    def _interface(self, node: Element) -> str:
        word = self.word("abstract interface" if node.get("abstract") else "interface")
        return f"{word} {node.get('name', '')}".rstrip()

    def _signature(self, node: Element, is_function: bool) -> str:
        dummies = ", ".join(
            required(d, "name") for d in node.iterfind("SgFunctionParameterList/SgInitializedName")
        )
        text = required(node, "name") + (f"({dummies})" if dummies or is_function or node.get("link") else "")
        text += f" {self.word('result')}({node.get('result')})" if node.get("result") else ""
        return text + (f" {self._binding(node)}" if node.get("link") else "")

    def _unit(self, node: Element) -> str:
        word, name = unit_word(node), node.get("name", "")
        if word == "submodule":
            parents = ":".join(filter(None, (node.get("ancestor"), node.get("parent"))))
            return f"{self.word(word)} ({parents}) {name}"
        if word not in ("function", "subroutine"):
            return f"{self.word('module procedure' if word == 'procedure' else word)} {name}".rstrip()
        flags = [flag for flag in ("pure", "elemental", "recursive") if node.get(flag) == "1"]
        prefixes = [self.word(prefix) for prefix in (*node.get("prefix", "").split(), *flags)]
        type = unwrap_type(node)[0]
        if word == "function" and type is not None and _is_typed_in_header(node):
            prefixes.append(self.scalar_type(type))
        return " ".join([*prefixes, self.word(word), self._signature(node, word == "function")])


def _is_typed_in_header(function: Element) -> bool:
    if function.get("typed"):
        return function.get("typed") == "1"
    result = (function.get("result") or function.get("name", "")).lower()
    declared = statement_list(function).iterfind("SgVariableDeclaration/SgInitializedName")
    return all(entity.get("name", "").lower() != result for entity in declared)


_S = SpecificationSpeller
_SPELLINGS: dict[str, Callable[[SpecificationSpeller, Element], str]] = {
    "SgAttributeSpecificationStatement": _S._attribute_statement,
    "SgCommonBlock": _S._common,
    "SgContainsStatement": lambda s, node: s.word("contains"),
    "SgDerivedTypeStatement": _S._derived_type,
    "SgEntryStatement": lambda s, node: s.word("entry ") + s._signature(node, bool(node.get("result"))),
    "SgEnumDeclaration": lambda s, node: s.word("enum, bind(c)"),
    "SgEquivalenceStatement": _S._equivalence,
    "SgFormatStatement": _S._format,
    "SgFortranIncludeLine": lambda s, node: s.word("include ") + quote(required(node, "filename")),
    "SgImplicitStatement": _S._implicit,
    "SgImportStatement": _S._import,
    "SgInterfaceStatement": _S._interface,
    "SgModuleStatement": _S._unit,
    "SgNamelistStatement": _S._namelist,
    "SgProcedureHeaderStatement": _S._unit,
    "SgProgramHeaderStatement": _S._unit,
    "SgUseStatement": _S._use,
    "SgVariableDeclaration": _S._declaration,
    "XevFinalBinding": lambda s, node: s.word("final :: ") + s._bound(node),
    "XevGenericBinding": _S._generic,
    "XevProcedureDeclaration": _S._procedure_declaration,
    "XevSequenceStatement": lambda s, node: s.word("sequence"),
    "XevTypeBoundProcedure": _S._procedure_declaration,
}
