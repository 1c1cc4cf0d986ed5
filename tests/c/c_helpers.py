"""What the tests of C's reader and printer share."""

import subprocess
from importlib.resources import files
from pathlib import Path

from lxml import etree

from xevolver.c.read.source import read_source
from xevolver.c.write.printer import write_source
from xevolver.tree.vocabulary import Element
from xevolver.tree.xmlio import dump, load, tidy

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.c"))
SCHEMA = etree.RelaxNG(etree.fromstring((files("xevolver.tree") / "c.rng").read_bytes()))


def tree_of(source: str | bytes) -> Element:
    """Through XML text, as `src2xml | xml2src` has it."""
    data = source.encode() if isinstance(source, str) else source
    return tidy(load(dump(read_source(data, Path("test.c"))), "test.xml"))


def text_of(root: Element, reformat: bool = False) -> str:
    return write_source(root, reformat).decode()


def output_of(source: bytes, folder: Path, *flags: str) -> bytes:
    program = folder / "program"
    subprocess.run(["gcc", "-w", *flags, "-xc", "-", "-o", program, "-lm"], input=source, check=True)
    return subprocess.run([program], capture_output=True, check=True).stdout
