"""Time each command and rule family on a small file, a large one, and one ten times larger.

Prints a Markdown table. Linear growth shows as a ratio of 10 or less. Each run is a fork of a process that
has imported everything and parsed nothing, so times are CPU seconds without start-up. They leave out the
compilers and programs that a command runs. Memory is what the run adds to the peak.
"""

import gc
import importlib
import os
import pkgutil
import re
import resource
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import entry_points
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from growing import FORTRAN, HARDER, LANGUAGES, SHAPES, C, Directives, Language, program, rule_file

import xevolver

STYLESHEET = """\
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="{library}"/>
  {templates}
</xsl:stylesheet>
"""
HALVE = """<xsl:template match="SgIntVal/@value[. = 2]">
    <xsl:attribute name="value">3</xsl:attribute></xsl:template>"""
UNROLL = """<xsl:template match="{loop}[not(.//{loop})]">
    <xsl:apply-templates select="." mode="xevLoopUnroll">
      <xsl:with-param name="loopName" select="'i'"/><xsl:with-param name="factor" select="2"/>
    </xsl:apply-templates></xsl:template>"""
PYTHON_RULE = """\
from xevolver.api import Loop, Site, rule

@rule("mine twice")
def twice(loop: Loop, site: Site):
    return [loop, site.copy([loop])] if site.facts.accesses(loop) else None
"""
QUESTIONS = """\
from xevolver.api import Loop, Project, Region, Site, Strides, replace, rule

@rule("mine ask")
def ask(loop: Loop, site: Site):
    facts = site.facts
    written = {access.symbol for access in facts.accesses(loop) if access.writes}
    live = [symbol for symbol in written if facts.is_read_after(symbol, loop)]
    is_free = not any(facts.dependences(loop, "<")) and not facts.jumps(loop)
    if live and Strides(loop, site).all() and facts.sharing(loop) and facts.is_invariant(loop.stop, loop):
        last = site.fresh("last", loop.index)
        source = "{last} = {stop}" + ";" * site.is_c + "\\n{loop}" * is_free
        return site.statements(source, last=last, stop=loop.stop, loop=loop)

@rule("mine repeat", whole_program=True)
def repeat(target: Region, project: Project, site: Site):
    graph = project.call_graph()
    called = filter(graph.callers, graph.procedures)
    loops = (loop for procedure in called for loop in procedure.body if isinstance(loop, Loop))
    return [replace(loop, [loop, site.at(loop).copy([loop])]) for loop in loops]
"""
SCRIPT = """\
def transform(file):
    if file.tree().xpath("//SgDivideOp"):
        file.apply("rules" + file.path.suffix)
    file.apply_directives()
"""
CONFIGURATION = """\
[project]
sources = ["{source}"]

[system.mine]
build = "{compiler} -O0 {source} -o app"
run = "./app"
"""
DRIVE = "xevdriver out -j 1 -t {source}"


class Job(NamedTuple):
    name: str
    size: int
    """How many procedures, nests or statements the large file has."""
    command: str = DRIVE
    directives: Directives = Directives()
    setup: str = ""
    """A command that is not timed. What it prints is the standard input."""
    shapes: tuple[str, ...] = SHAPES
    languages: tuple[Language, ...] = LANGUAGES


READ = "src2xml {source}"
ADD_CASE = (
    "xevdriver rules.cases -t {source} -r rules{suffix} && cd rules.cases"
    " && mv {source} a.after{suffix} && cp ../{source} a.before{suffix}"
)
SHAKE = "xevolver shake main.s --run true --layouts 3 --runs 1 --cycle 64"
UNROLLED = Directives("loop unroll(4) at(i)")
ALL = (*SHAPES, *HARDER)
JOBS = (
    Job("src2xml", 200, READ),
    Job("xml2src", 200, "xml2src", setup=READ, shapes=SHAPES[:2]),
    Job("xmlrebuild", 100, "xmlrebuild", setup=READ, shapes=SHAPES[:1]),
    Job("xsltexec", 200, "xsltexec plain.xsl", setup=READ, shapes=SHAPES[:2]),
    Job("xsltgen", 200, "xsltgen", setup="cat {source}", shapes=("tags",)),
    Job("xevtgen", 100, "xevtgen {source} out.xsl", shapes=("rules",)),
    Job("xev_modgen", 100, "xev_modgen {source} out.xmod", shapes=("rules",)),
    Job("xevparse", 100, "xevparse {source} out.xml", shapes=SHAPES[:2]),
    Job(
        "xevunparse",
        100,
        "xevunparse in.xml out{suffix}",
        setup="xevparse {source} in.xml",
        shapes=SHAPES[:2],
    ),
    Job("xevfc", 20, "xevfc gfortran -c {source}", UNROLLED, shapes=SHAPES[:2], languages=(FORTRAN,)),
    Job("xevcc", 20, "xevcc gcc -c {source}", UNROLLED, shapes=SHAPES[:2], languages=(C,)),
    Job("query", 100, "xevolver query //SgAssignOp {source}", shapes=SHAPES[:2]),
    Job("explain", 4, "xevolver explain {source}", shapes=ALL),
    Job("explain", 200, "xevolver explain {source}", shapes=("terms",)),
    Job("check", 30, "xevolver check --restricted-c {source}", languages=(C,)),
    Job("test", 50, "xevolver test rules{suffix}", setup=ADD_CASE, shapes=SHAPES[:1]),
    Job("init", 200, "xevolver init", setup="rm xev.toml", shapes=SHAPES[:1]),
    Job("rules", 1, "xevolver rules", shapes=SHAPES[:1], languages=(C,)),
    Job("cmake-dir", 1, "xevolver cmake-dir", shapes=SHAPES[:1], languages=(C,)),
    Job("verify", 10, "xevolver verify --system mine", UNROLLED, shapes=SHAPES[:2]),
    Job(
        "tune",
        5,
        "xevolver tune --system mine --trials 2",
        Directives("loop unroll(tune(2, 4)) at(i)"),
        shapes=SHAPES[:1],
    ),
    Job("shake", 20, SHAKE, setup="{compiler} -S {source} -o main.s", shapes=SHAPES[:1]),
    Job("Python rule", 50, DRIVE + " -r mine.py", Directives("mine twice")),
    Job("Python API: facts", 20, DRIVE + " -r questions.py", Directives("mine ask"), shapes=ALL),
    Job(
        "Python API: project",
        50,
        DRIVE + " -r questions.py",
        Directives(steps="mine repeat"),
        shapes=SHAPES[:1],
    ),
    Job("Python API: script", 50, DRIVE + " --script steps.py", shapes=SHAPES[:2]),
    Job("loop unroll", 30, directives=UNROLLED, shapes=ALL),
    Job("loop unroll_jam", 20, directives=Directives("loop unroll_jam(2)"), shapes=ALL),
    Job("loop fission", 50, directives=Directives("loop fission at(i)"), shapes=("statements", "variables")),
    Job(
        "loop tile",
        30,
        directives=Directives("loop tile(8, 8)"),
        shapes=("procedures", "statements", *HARDER),
    ),
    Job("loop tile", 100, directives=Directives("loop tile(8, 8)"), shapes=("nests",)),
    Job("loop auto", 3, directives=Directives("loop auto")),
    Job("omp", 20, DRIVE + " --system cpu --auto", shapes=ALL),
    Job("acc", 10, DRIVE + " --system gpu --auto"),
    Job("acc data", 15, directives=Directives("acc parallel", steps="acc data")),
    Job("vector", 10, DRIVE + " --system aurora --auto"),
    Job("layout", 50, directives=Directives(data="layout permute(2,1)")),
    Job("mpi", 30, directives=Directives(steps="mpi stencil"), shapes=SHAPES[1:]),
    Job("proc inline", 40, directives=Directives(call="proc inline")),
    Job("dispatch", 100, shapes=("handlers",), languages=(C,)),
    Job("tasks", 40, shapes=("loops",)),
    Job("by example", 100, DRIVE + " -r rules{suffix}"),
    Job("by example, at each level", 190, DRIVE + " -r sums{suffix}", shapes=("terms",)),
    Job("by example, to a list's end", 100, DRIVE + " -r lists{suffix}", shapes=("statements",)),
    Job("XSLT", 100, DRIVE + " -r plain.xsl"),
    Job("XSLT library", 20, DRIVE + " -r unroll.xsl"),
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Row(NamedTuple):
    job: Job
    language: Language
    shape: str
    scale: float
    patience: int


def import_everything() -> None:
    packages = [xevolver, importlib.import_module("xevolver.rules")]
    for package in packages:
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            with suppress(ImportError):  # Those of extras that are not installed.
                importlib.import_module(module.name)
    importlib.import_module("xevolver.fortran.grammar.library")
    gc.freeze()


def run(command: str, stdin: str, stdout: str, patience: int) -> Cost | str:
    """In a fork. A failure gives its first line."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            for number, name in enumerate((stdin, stdout, "stderr")):
                os.dup2(os.open(name, os.O_RDWR | os.O_CREAT | os.O_TRUNC * bool(number)), number)
            sys.stdin = os.fdopen(0)
            signal.setitimer(signal.ITIMER_PROF, patience)
            sys.argv = shlex.split(command)
            main = SCRIPTS[sys.argv[0]].load()
            start, memory = time.process_time(), _peak()
            try:
                main()
            except SystemExit as end:
                if not end.code:
                    os.write(writer, f"{time.process_time() - start} {_peak() - memory}".encode())
        except BaseException as error:
            print(repr(error), file=sys.stderr)
        finally:
            sys.stdout.flush()
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        figures = pipe.read().split()
    if os.waitpid(child, 0)[1] == signal.SIGPROF:
        return f"over {patience} s"
    return Cost(*map(float, figures)) if figures else Path("stderr").read_text().partition("\n")[0]


SCRIPTS = {script.name: script for script in entry_points(group="console_scripts")}


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def prepare(row: Row, count: int) -> dict[str, str]:
    """Write the inputs in the current folder. Returns the values for a command's holes."""
    language = row.language
    source = f"main{language.suffix}"
    files = {
        source: program(language, row.shape, count, row.job.directives),
        f"rules{language.suffix}": rule_file(language, language.halving.format(k=2)),
        f"sums{language.suffix}": rule_file(language, "trans exp src(`x + y`) dst(`y + x`)"),
        f"lists{language.suffix}": rule_file(language, blocks=language.list_rule),
        "plain.xsl": STYLESHEET.format(library="identity.xsl", templates=HALVE),
        "unroll.xsl": STYLESHEET.format(
            library="libXev.xsl", templates=UNROLL.format(loop=language.loop_tag)
        ),
        "mine.py": PYTHON_RULE,
        "questions.py": QUESTIONS,
        "steps.py": SCRIPT,
        "xev.toml": CONFIGURATION.format(source=source, compiler=language.compiler),
    }
    for name, text in files.items():
        Path(name).write_text(text)
    return {"source": source, "suffix": language.suffix, "compiler": language.compiler}


def cost(row: Row, count: int) -> tuple[int, Cost | str]:
    """With the file's number of lines."""
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XEV_CACHE"] = folder
        holes = prepare(row, count)
        if row.job.setup:
            subprocess.run(f"{{ {row.job.setup.format(**holes)}; }} > stdin", shell=True, check=True)
        lines = Path(holes["source"]).read_text().count("\n")
        return lines, run(row.job.command.format(**holes), "stdin", "stdout", row.patience)


def measured(row: Row) -> str:
    size = max(3, round(row.job.size * row.scale))
    (_, small), (_, large), (lines, larger) = (cost(row, count) for count in (2, size, 10 * size))
    cells = [row.job.name, row.language.name, f"{10 * size:,} {row.shape}", f"{lines:,}"]
    cells += (f"{own.seconds:.2f}" if isinstance(own, Cost) else own for own in (small, large, larger))
    if isinstance(large, Cost) and isinstance(larger, Cost):
        cells += [f"{larger.seconds / large.seconds:.1f}", f"{larger.megabytes:.0f}"]
        cells += [f"{larger.megabytes / max(large.megabytes, 1):.1f}"]
    return f"| {' | '.join(cells)} |"


def rows(pattern: str, scale: float, patience: int) -> Iterator[Row]:
    for job in JOBS:
        for language in job.languages:
            for shape in job.shapes:
                if re.search(pattern, f"{job.name} {language.name} {shape}"):
                    yield Row(job, language, shape, scale, patience)


@click.command(help=__doc__)
@click.argument("pattern", default="")
@click.option("--scale", default=1.0, help="Multiply the sizes by this.")
@click.option("--patience", default=40, help="The most CPU seconds for one run. Default: 40.")
@click.option("-j", "processes", default=2, help="Runs at a time. Default: 2.")
def main(pattern: str, scale: float, patience: int, processes: int) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    import_everything()
    print("| Job | Language | Largest | Lines | Small, s | Large, s | 10x, s | Growth | 10x, MB | Growth |")
    print("|---|---|---|---|---|---|---|---|---|---|", flush=True)
    with get_context("fork").Pool(processes) as pool:
        for line in pool.imap(measured, rows(pattern, scale, patience)):
            print(line, flush=True)


if __name__ == "__main__":
    main()
