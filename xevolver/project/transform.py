"""One file's way from source to output: directives, then stylesheets, then the directives that those emit."""

from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from xevolver.engine.apply import Applier
from xevolver.engine.finding import Finding
from xevolver.engine.placed import Directive, blocks_with_directives, comment_lines, directives_in
from xevolver.engine.registry import Registry
from xevolver.engine.source import is_c_tree, write_tree
from xevolver.engine.steps import Planner
from xevolver.engine.tuning import SiteKey, Tuning, Visitor
from xevolver.engine.xslt.passes import Stylesheets
from xevolver.fortran.library import Library
from xevolver.project.config import System
from xevolver.project.languages import Source, is_source
from xevolver.project.splices import require_clear_comment_ends
from xevolver.project.whole_program.previews import Previews
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import COMMENT, PRAGMA, Element

if TYPE_CHECKING:
    from xevolver.engine.xslt.stylesheet import Stylesheet
    from xevolver.project.by_example.passes import Examples
    from xevolver.project.trace import Trace


def load_stylesheets(path: Path) -> list["Stylesheet"]:
    """Those that a rule file holds, or compiles to."""
    from xevolver.engine.xslt.stylesheet import SUFFIXES, Stylesheet, library_path

    if path.suffix.lower() in SUFFIXES:
        return Stylesheet(path, library_path()).stages
    if path.suffix == ".xmod":
        from xevolver.project.by_example.modules import stylesheets_of

        return stylesheets_of(path)
    if path.suffix == ".xml" or is_source(path):
        from xevolver.project.by_example.stylesheet import generate

        return Stylesheet(path, library_path(), generate(path, path.parent)).stages
    cause = "a rule file must be Python (.py) or XSLT (.xsl, .json), Fortran, C or a module (.xmod)"
    raise XevError(cause, Location(str(path)))


class Transformer:
    def __init__(
        self, rule_files: Sequence[Path], system: System, library: Library, is_alone: bool = False
    ) -> None:
        """`is_alone` leaves every directive that is not for these stylesheets or rules by example."""
        self.is_alone = is_alone
        self._load = cache(load_stylesheets)
        sheets = [sheet for p in rule_files if p.suffix.lower() != ".py" for sheet in self._load(p)]
        registry = Registry(path for path in rule_files if path.suffix.lower() == ".py")
        self.by_example = [sheet for sheet in sheets if sheet.examples]
        self.stylesheets = Stylesheets([sheet for sheet in sheets if not sheet.examples], registry)
        self.planner = Planner(registry, system.tags, system.settings)
        self.library = library
        self.system = system
        self._is_auto = system.auto and not is_alone
        self._previews = Previews(
            library, self.planner, system.auto, self._left_in_preview, self._output_in_preview, system.tuned
        )
        self.tuning = Tuning(system.tuned) if system.tuned else None
        self.findings: list[Finding] = []
        """What `kernel` and `--auto` have done, for the caller to take after each file."""

    def visitor(self, path: Path) -> Visitor | None:
        return self.tuning.visitor(path) if self.tuning else None

    def transform(
        self,
        data: bytes,
        path: Path,
        warnings: list[str],
        trace: "Trace | None" = None,
        parsed: Element | None = None,
    ) -> bytes:
        """`parsed` is the whole tree of the data, if whole-program rules have left one."""
        require_clear_comment_ends(data, path)
        source = Source.of(data, path, self.library)

        def fulfilled(root: Element) -> Element:
            from xevolver.engine.xslt.fulfil import fulfil

            return fulfil(root, source, self.planner, warnings)

        def step(what: str, root: Element) -> None:
            if trace:
                trace.add(what, write_tree(deepcopy(root)))

        is_lazy = not self.stylesheets.sheets and not self.by_example and not self._is_auto
        is_lazy &= parsed is None
        root = source.tree(lazily=is_lazy) if parsed is None else parsed
        examples = self._examples(root, source)
        program = self._applied(
            source.tree() if examples and is_lazy else root, source, examples, is_first=True
        )
        step("directives", program.root)
        if examples:
            root = examples.apply(
                program.public_tree(),
                warnings,
                fulfilled,
                lambda root: self._applied(root, source, examples).public_tree(),
                step,
            )
            program = source.program(root)
        if self.stylesheets.sheets:
            root, is_new = self.stylesheets.apply(program.public_tree(), warnings, fulfilled)
            step("stylesheets", root)
            program = (
                self._applied(source.rebuilt(root), source, examples) if is_new else source.program(root)
            )
        step("directives", program.root)
        if self.is_alone:
            return program.writer.source(data)
        inert = _inert(program.root)
        left = {d.location: d for d in directives_in(program.root) if d.element not in inert}.values()
        remarks = [
            self._unbound(directive) for directive in left if not (examples and examples.take(directive))
        ]
        remarks += examples.unmatched(list(left), program.root) if examples else []
        remarks += map(_outdated, self.tuning.unused(path) if self.tuning else [])
        warnings += (remark.report(str(path), "warning") for remark in remarks)
        return program.writer.source(data)

    def _examples(self, root: Element, source: Source) -> "Examples | None":
        uses = [directive for directive in directives_in(root) if _is_use(directive) and not self.is_alone]
        if not uses and not self.by_example:
            return None
        from xevolver.project.by_example.passes import Examples, with_modules

        sheets = with_modules(self.by_example, uses, source, self.planner.registry, self._load)
        examples = Examples(sheets, source, is_c_tree(root))
        return examples if examples.sets else None

    def _applied(
        self, root: Element, source: Source, examples: "Examples | None", is_first: bool = False
    ) -> Program:
        _require_placed_directives(root, source)
        program = source.program(root)
        program.preview = self._previews.finished
        is_left, visit = self._left_over(root, examples), self.visitor(source.path)
        applier = Applier(program, self.planner, is_left, visit)
        if is_first and self._is_auto:
            applier.tag_nests()
        if is_first and visit:  # So that `xevolver verify` can do without those of other kinds of rule too.
            inert = _inert(root)
            others = [own for own in directives_in(root) if own.element not in inert and is_left(own)]
            for directive in [own for own in others if visit(own, []).is_off]:
                directive.remove()
        applier.run()
        self.findings += applier.findings
        return program

    def _left_over(self, root: Element, examples: "Examples | None") -> Callable[[Directive], bool]:
        """Tells which directives are not for Python rules."""
        inert = _inert(root)

        def is_left(directive: Directive) -> bool:
            is_taken = self.is_alone or (examples is not None and examples.take(directive))
            return is_taken or directive.element in inert or self._is_for_stylesheet(directive)

        return is_left

    def _left_in_preview(self, root: Element, source: Source) -> Callable[[Directive], bool] | None:
        """None if a stylesheet or a rule by example may change the file anywhere."""
        return (
            None if self.stylesheets.sheets or self._examples(root, source) else self._left_over(root, None)
        )

    def _output_in_preview(self, data: bytes, path: Path) -> bytes:
        """It leaves no trace in the run's summary, warnings or tuning."""
        twin = copy(self)
        twin.findings, twin.tuning = [], Tuning(self.system.tuned) if self.system.tuned else None
        return twin.transform(data, path, [])

    def _is_for_stylesheet(self, directive: Directive) -> bool:
        is_bound = any(clause.name in self.planner.tags for clause in directive.clauses[:1])
        return not is_bound and self.stylesheets.take(directive)

    def _unbound(self, directive: Directive) -> XevError:
        if self.stylesheets.take(directive):
            hint = "a stylesheet compares a directive's text exactly"
            return XevError(f"no stylesheet acted on `{directive}`", directive.location, hint)
        who = f"system {self.system.name} does not bind" if self.system.name else "no system binds"
        hint = "bind it under [system.NAME.tags] in xev.toml, and give --system NAME"
        return XevError(f"{who} the tag {directive}", directive.location, hint)


def _outdated(key: SiteKey) -> XevError:
    cause = (
        f"`{key.directive}` in {key.procedure} has changed since it was tuned, so its choices are not used"
    )
    return XevError(cause, hint="run `xevolver tune` again")


def _is_use(directive: Directive) -> bool:
    return [(clause.name, bool(clause.arguments)) for clause in directive.clauses] == [("use", True)]


def _inert(root: Element) -> set[Element]:
    """The directives that ask for no rule: `use(...)`, and all that belongs to a rule by example."""
    found = set()
    for directive in directives_in(root):
        if _is_use(directive) or [clause.name for clause in directive.clauses[:1]] == ["tgen"]:
            found.add(directive.element)
            for sibling in directive.element.itersiblings() if directive.closers else ():
                if sibling is directive.closers[-1].element:
                    break
                found.update(sibling.iter(PRAGMA))
    return found


def _require_placed_directives(root: Element, source: Source) -> None:
    placed = {
        line
        for block in blocks_with_directives(root)
        for own in comment_lines(block).values()
        for line in own
    }
    for comment in root.iter(COMMENT):
        if comment not in placed and source.is_directive(comment):
            hint = "put it on a line of its own, before a whole statement"
            raise XevError("a directive cannot stand here", comment, hint)
