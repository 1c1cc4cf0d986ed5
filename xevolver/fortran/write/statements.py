"""Spell executable statements and the headers of constructs, each as one long line without its label."""

from xevolver.fortran.write.expressions import parts, required, unknown
from xevolver.fortran.write.specification import SpecificationSpeller
from xevolver.tree.legacy import is_type
from xevolver.tree.vocabulary import BLOCK, IO_SPECIFIERS, NULL, VERBATIM, Element

_BRACKETED = {
    "SgAllocateStatement": "allocate",
    "SgDeallocateStatement": "deallocate",
    "SgNullifyStatement": "nullify",
    "SgLockStatement": "lock",
    "SgUnlockStatement": "unlock",
    "SgSyncAllStatement": "sync all",
    "SgSyncImagesStatement": "sync images",
    "SgSyncMemoryStatement": "sync memory",
    "SgSyncTeamStatement": "sync team",
    "XevCriticalStatement": "critical",
}
_SELECTS = {"SgSwitchStatement": "case", "XevSelectType": "type", "XevSelectRank": "rank"}
_DEFAULTS = {"XevSelectType": "class default", "XevSelectRank": "rank default"}
_STOPS = {"1": "stop", "2": "pause", "3": "error stop"}


class Speller(SpecificationSpeller):
    def statement(self, node: Element) -> str:
        """A simple statement, or a construct's first line. IF, WHERE and FORALL end after their condition."""
        if node.tag == VERBATIM:
            return required(node, "code")
        if node.tag in IO_SPECIFIERS:
            return self._input_output(node)
        spelt = self.specification(node)
        return (
            self._executable(node, [c for c in parts(node) if c.tag != BLOCK]).rstrip()
            if spelt is None
            else spelt
        )

    def _executable(self, node: Element, children: list[Element]) -> str:
        word, spell = self.word, self.expression
        match node.tag:
            case "SgExprStatement" if children[0].tag == "SgFunctionCallExp":
                return word("call ") + spell(children[0]).removesuffix("()")
            case "SgExprStatement" | "SgStatementFunctionStatement":
                return spell(children[0])
            case "SgFortranDo" | "SgWhileStmt" | "SgForAllStatement":
                return word("forall" if _is_forall(node) else "do") + self.loop_control(node)
            case "SgIfStmt" | "SgWhereStatement":
                return f"{word('if' if node.tag == 'SgIfStmt' else 'where')} ({spell(children[0])})"
            case "SgElseWhereStatement":
                return word("elsewhere") + ("" if children[0].tag == NULL else f" ({spell(children[0])})")
            case "SgArithmeticIfStatement":
                return f"{word('if')} ({spell(children[0])}) {self.expressions(children[1:4])}"
            case "SgSwitchStatement" | "XevSelectType" | "XevSelectRank":
                alias = f"{node.get('name')} => " if node.get("name") else ""
                return f"{word('select ' + _SELECTS[str(node.tag)])} ({alias}{spell(children[0])})"
            case "SgCaseOptionStmt" | "XevRankGuard":
                return f"{word('case' if node.tag == 'SgCaseOptionStmt' else 'rank')} ({spell(children[0])})"
            case "XevTypeGuard":
                return f"{word(required(node, 'kind') + ' is')} ({self.bare_type(children[0])})"
            case "SgDefaultOptionStmt":
                select = next(node.iterancestors(*_SELECTS), node)
                return word(_DEFAULTS.get(str(select.tag), "case default"))
            case "SgAssociateStatement":
                names = (f"{required(name, 'name')} => {spell(name[0])}" for name in parts(children[0]))
                return f"{word('associate')} ({', '.join(names)})"
            case "XevBlockStatement":
                return word("block")
            case "SgLabelStatement":
                return word("continue")
            case "SgContinueStmt" | "SgBreakStmt":
                return word("cycle " if node.tag == "SgContinueStmt" else "exit ") + node.get("slabel", "")
            case "SgGotoStatement":
                return word("go to ") + required(node, "nlabel")
            case "SgComputedGotoStatement":
                return f"{word('go to')} ({spell(children[0])}), {spell(children[1])}"
            case "SgAssignedGotoStatement":
                return (
                    word("go to ")
                    + spell(children[0])
                    + (f", ({spell(children[1])})" if len(children[1]) else "")
                )
            case "SgAssignStatement":
                return f"{word('assign')} {spell(children[0])} {word('to')} {spell(children[1])}"
            case "SgReturnStmt":
                return word("return ") + self.expressions(children[:1])
            case "SgStopOrPauseStatement" | "SgProcessControlStatement":
                return f"{word(_STOPS[node.get('type', '1')])} {self.expressions(children)}"
        if node.tag not in _BRACKETED:
            raise unknown(node, "statement")
        return self._bracketed(node, children)

    def _bracketed(self, node: Element, children: list[Element]) -> str:
        items = [self.expression(child) for child in children[:1] if len(child)]
        type = ""
        for child in children[1:]:
            if is_type(child):
                type = f"{self.bare_type(child)} :: "
            elif child.tag == "SgActualArgumentExpression":
                items.append(f"{self.word(required(child, 'name'))}={self.expression(child[0])}")
            elif child.tag != NULL:
                items.append(self.word("stat=") + self.expression(child))
        return self.word(_BRACKETED[str(node.tag)]) + (f" ({type}{', '.join(items)})" if items else "")

    def loop_control(self, node: Element) -> str:
        """What follows DO and its label, with a blank before it."""
        children = [child for child in parts(node) if child.tag != BLOCK]
        if node.tag == "SgWhileStmt":
            return f" {self.word('while')} ({self.expression(children[0])})"
        if node.tag == "SgFortranDo":
            if children[0].tag == NULL:
                return ""
            return " " + self.expressions(
                [children[0], children[1], *(c for c in children[2:3] if c.tag != NULL)]
            )
        type = "".join(f"{self.scalar_type(child)} :: " for child in children if is_type(child))
        text = f"{self.word(' concurrent') * (not _is_forall(node))} ({type}{self.expression(children[0])})"
        for locality in node.iterchildren("XevLocality"):
            operator = f"{locality.get('operator')}:" if locality.get("operator") else ""
            names = self.expressions(parts(locality)) or self.word("none")
            text += f" {self.word(required(locality, 'kind'))}({operator}{names})"
        return text

    def _input_output(self, node: Element) -> str:
        children = parts(node)
        items = self.expressions(child for child in children if child.tag == "SgExprListExp" and len(child))
        specifiers = {required(c, "name").lower(): c for c in children if c.tag != "SgExprListExp"}
        word = self.word(str(node.tag).removeprefix("Sg").removesuffix("Statement"))
        if node.tag == "SgPrintStatement" or (node.tag == "SgReadStatement" and "unit" not in specifiers):
            fmt = self.expression(specifiers["fmt"][0]) if specifiers else "*"
            return f"{word} {fmt}{', ' * bool(items)}{items}"
        control = []
        may_be_positional = True
        for name in dict.fromkeys(["unit", "fmt", *specifiers]):
            specifier = specifiers.get(name)
            may_be_positional &= (
                name in ("unit", "fmt") and specifier is not None and not specifier.get("keyword")
            )
            if specifier is not None:
                control.append(
                    ("" if may_be_positional else f"{self.word(name)}=") + self.expression(specifier[0])
                )
        return f"{word} ({', '.join(control)}) {items}".rstrip()


def _is_forall(node: Element) -> bool:
    return node.tag == "SgForAllStatement" and node.get("concurrent") != "1"
