"""The XML of `xevparse`: the file's tree with its directives folded, inside one block."""

from xevolver import __version__
from xevolver.fortran.library import Library
from xevolver.project.languages import Source
from xevolver.tgen.folded import CLAUSE, CLAUSES, DIRECTIVE, TARGET, fold, unfold, words_of
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.expr import node
from xevolver.tree.vocabulary import BLOCK, Element
from xevolver.tree.xmlio import load, tidy

_IF, _BARE_IF = "SgIfStmt", "SgIfStmtWithoutElse"


def parsed(source: Source) -> Element:
    program = source.program(source.tree())
    fold(program)
    root = program.public_tree()
    for statement in root.findall(f".//{_IF}") if not program.is_c else ():
        if not len(otherwise := statement.findall(BLOCK)[-1]):
            statement.remove(otherwise)
            statement.tag = _BARE_IF
    facts = {"source": source.path.name, "version": __version__}
    opening = [node(CLAUSE, name=name) for name in ("xev", "xevparse", "info")]
    opening += (node(CLAUSE, node("xev_string", value=value), name=name) for name, value in facts.items())
    target = node(TARGET)
    target.extend(list(root[0]))
    root[0].append(node(DIRECTIVE, node(CLAUSES, *opening), target, node(CLAUSES, node(CLAUSE, name="xev"))))
    return root


def unparsed(data: bytes, path: str) -> Element:
    return plain(load(data, path), path)


def plain(root: Element, path: str) -> Element:
    """The tree as `src2xml` has it."""
    for statement in root.findall(f".//{_BARE_IF}[{BLOCK}]"):
        statement.tag = _IF
        statement.findall(BLOCK)[-1].addnext(node(BLOCK))
    for directive in root.iter(DIRECTIVE):
        if not len(directive) or directive[0].tag != CLAUSES:
            raise XevError(f"{DIRECTIVE} must start with {CLAUSES}", Location(path, directive.sourceline, 1))
    for wrapper in root.findall(f"*/{DIRECTIVE}[{TARGET}]"):
        if words_of(wrapper)[:2] == ["xevparse", "info"]:
            position = root[0].index(wrapper)
            root[0][position : position + 1] = wrapper.findall(f"{TARGET}/*")
    tidy(root)
    empty = root.makeelement(root.tag, dict(root.items()))
    program = Source.of_tree(empty, Library()).program(root)
    unfold(program)
    return program.public_tree()


def source_of(data: bytes, path: str) -> Source:
    return Source.of_tree(unparsed(data, path), Library())
