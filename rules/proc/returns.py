"""Take the RETURN statements out of a copied body."""

from collections.abc import Callable

from xevolver.api import BLOCK, COMMENT, Element, Expr, Label, duplicate, node, parent_of, statements_of

from .syntax import RETURN, bare, is_remark, without_layout

_JUMPS = ("SgGotoStatement", "SgLabelRefExp", "SgComputedGotoStatement", "SgAssignedGotoStatement")


def remove_returns(block: Element, new_label: Callable[[], Label]) -> None:
    """What follows `if (c) return` becomes the other branch. Any other early return becomes a jump."""
    has_lines = any(not is_remark(line) and "#" in (line.text or "")[:8] for line in block.iter(COMMENT))
    _structure(block, can_move=not has_lines and next(block.iter(*_JUMPS), None) is None)
    if early := list(block.iter(RETURN)):
        label = new_label()
        for statement in early:
            _put_in_place(statement, duplicate(label.jump.element))
        block.append(duplicate(label.landing.element))


def _put_in_place(old: Element, new: Element) -> None:
    if old.get("label"):
        new.set("nlabel" if new.tag == "SgLabelStatement" else "label", old.get("label", ""))
    new.extend(line for line in old.iterchildren(COMMENT) if not line.get("trailing"))
    parent_of(old).replace(old, new)


def _returns(block: Element | None) -> bool:
    """Whether its end is never reached."""
    last = [] if block is None else statements_of(block)[-1:]
    return any(s.tag == RETURN or (s.tag == BLOCK and _returns(s)) or _both_return(s) for s in last)


def _both_return(statement: Element) -> bool:
    return statement.tag == "SgIfStmt" and list(map(_returns, statement.findall(BLOCK))) == [True, True]


def _structure(block: Element, can_move: bool) -> None:
    """For a block at whose end the procedure ends."""
    for statement in statements_of(block)[:-1] if can_move else ():
        if statement.tag == "SgIfStmt" and _take_rest(statement):
            break
    for last in statements_of(block)[-1:]:
        if last.tag == RETURN:
            _drop(last)
        elif last.tag in ("SgIfStmt", BLOCK):
            for inner in [last] if last.tag == BLOCK else last.findall(BLOCK):
                _structure(inner, can_move)
            _tidy(last)


def _drop(statement: Element) -> None:
    block = parent_of(statement)
    if statement.get("label"):
        _put_in_place(statement, node("SgLabelStatement"))
        return
    for line in (line for line in statement.iterchildren(COMMENT) if not is_remark(line)):
        line.set("pos", "4")
        block.append(line)
    block.remove(statement)


def _take_rest(branch: Element) -> bool:
    """Move what follows an IF into the one branch that goes on."""
    then, otherwise = [*branch.findall(BLOCK), None][:2]
    assert then is not None
    if _returns(then) == _returns(otherwise) or branch.get("slabel"):
        return False
    going_on = otherwise if _returns(then) else then
    if going_on is None:
        then.addnext(going_on := node(BLOCK))
    own = statements_of(going_on)
    if any(s.tag in ("SgVariableDeclaration", "SgTypedefDeclaration", "XevVerbatim") for s in own):
        going_on[:] = [node(BLOCK, *going_on)]
    for chained in (s for s in own if s.tag == "SgIfStmt" and s.get("then") == "1"):
        chained.set("end", "1")
    going_on.attrib.pop("braces", None)
    going_on.extend(list(branch.itersiblings()))
    if branch.get("then") == "0":
        branch.attrib.update({"then": "1", "end": "1"})
    return True


def _tidy(branch: Element) -> None:
    """An IF with nothing to do when it holds is turned round."""
    blocks = branch.findall(BLOCK)
    if branch.tag != "SgIfStmt" or len(blocks[0]):
        return
    if len(blocks) == 1 or not len(blocks[1]):
        blocks[0].attrib.pop("braces", None)
        branch.attrib.update({"then": "1", "end": "1"} if branch.get("then") == "0" else {})
    elif branch.get("end") != "0" and not any(
        s.get("end") == "0" and s.get("then") == "1" for s in blocks[1]
    ):
        test = branch[0][0]
        opposite = bare(test[0]) if test.tag == "SgNotOp" else (~Expr(_operand(test))).element
        lines = [line for line in branch.iterchildren(COMMENT) if not line.get("trailing")]
        turned = without_layout(node("SgIfStmt", node("SgExprStatement", opposite), end="1", then="1"))
        blocks[1].attrib.clear()
        turned.extend([blocks[1], *lines])
        _put_in_place(branch, turned)


def _operand(test: Element) -> Element:
    """In brackets, since it may be a macro."""
    twin = duplicate(test)
    twin.set("paren", "1")
    return twin
