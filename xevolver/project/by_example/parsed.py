"""The XML of `xevparse`: the file's tree, reshaped and with its directives folded, inside one block."""

from xevolver import __version__
from xevolver.engine.source import is_c_tree
from xevolver.fortran.library import Library
from xevolver.project.languages import Source
from xevolver.tgen.folded import CLAUSE, CLAUSES, DIRECTIVE, TARGET, fold, unfold, words_of
from xevolver.tgen.renaming import Sentinels
from xevolver.tgen.reshaped import reshape, restore
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.expr import node
from xevolver.tree.vocabulary import Element
from xevolver.tree.xmlio import load, tidy


def parse(source: Source, sentinels: Sentinels) -> Element:
    root = source.tree()
    has_renamed = not is_c_tree(root) and sentinels.rename(root)
    return parsed(source.rebuilt(root) if has_renamed else root, source)


def unparsed(root: Element, path: str, sentinels: Sentinels) -> Element:
    root = plain(root, path)
    if not is_c_tree(root):
        sentinels.restore(root)
    return root


def parsed(root: Element, source: Source) -> Element:
    program = source.program(root)
    fold(program, as_typed=True)
    root = program.public_tree()
    if not program.is_c:
        reshape(root)
    facts = {"source": source.path.name, "version": __version__}
    opening = [node(CLAUSE, name=name) for name in ("xev", "xevparse", "info")]
    opening += (node(CLAUSE, node("xev_string", value=value), name=name) for name, value in facts.items())
    target = node(TARGET)
    target.extend(list(root[0]))
    root[0].append(node(DIRECTIVE, node(CLAUSES, *opening), target, node(CLAUSES, node(CLAUSE, name="xev"))))
    return root


def plain(root: Element, path: str) -> Element:
    """A tree that can be printed."""
    for directive in root.iter(DIRECTIVE):
        if not len(directive) or directive[0].tag != CLAUSES:
            raise XevError(f"{DIRECTIVE} must start with {CLAUSES}", Location(path, directive.sourceline, 1))
    for wrapper in root.findall(f"*/{DIRECTIVE}[{TARGET}]"):
        if words_of(wrapper)[:2] == ["xevparse", "info"]:
            position = root[0].index(wrapper)
            root[0][position : position + 1] = wrapper.findall(f"{TARGET}/*")
    tidy(root)
    if not is_c_tree(root):
        restore(root)
    empty = root.makeelement(root.tag, dict(root.items()))
    program = Source.of_tree(empty, Library()).program(root)
    unfold(program)
    return program.public_tree()


def source_of(data: bytes, path: str) -> Source:
    return Source.of_tree(plain(load(data, path), path), Library())
