"""What the front end's tests share: samples, and short ways to read, edit, print and run Fortran."""

import subprocess
from importlib.resources import files
from pathlib import Path

from lxml import etree

from xevolver.fortran.form import is_fortran
from xevolver.fortran.read.source import read_source
from xevolver.fortran.write.printer import write_source
from xevolver.tree.vocabulary import COMMENT, LAYOUT
from xevolver.tree.xmlio import dump, load, tidy

FOLDER = Path(__file__).with_name("samples")
SAMPLES = sorted(path.name for path in FOLDER.iterdir() if is_fortran(path))
PROGRAMS = [name for name in SAMPLES if name not in ("extensions.cuf", "forms.f08")]
SCHEMA = etree.RelaxNG(etree.fromstring(files("xevolver.tree").joinpath("xevolver.rng").read_bytes()))
_FLAGS = "-w -std=legacy -fdollar-ok -fcray-pointer -fcoarray=single -Werror=line-truncation".split()


def read(source, name="t.f90"):
    return read_source(source.encode() if isinstance(source, str) else source, FOLDER / name)


def sample(name):
    return read((FOLDER / name).read_bytes(), name)


def from_xml(xml):
    return tidy(load(xml.encode() if isinstance(xml, str) else xml, "t.xml"))


def through_xml(root):
    return from_xml(dump(root))


def printed(root, reformat=False):
    return write_source(through_xml(root), reformat).decode()


def element(xml):
    return etree.fromstring(xml)


def meaning(root, comments=True):
    """The tree without what only says how it was typed."""
    typed = LAYOUT | {"within", "last_line"}
    return [
        (node.tag, node.text, {name: value for name, value in node.items() if name not in typed})
        for node in root.iter()
        if comments or node.tag != COMMENT
    ]


def shape(node):
    """`Tag(children)` without the Sg prefix and comments; a name or literal stands for itself."""
    if node.tag == "SgVarRefExp" or node.tag.endswith("Val"):
        return node.get("name") or node.get("value") or "complex"
    children = " ".join(shape(child) for child in node if child.tag != COMMENT)
    return node.tag.removeprefix("Sg") + (f"({children})" if children else "")


def statements(code, declarations=""):
    """The elements for some lines of a subroutine."""
    root = read(f"subroutine s\n{declarations}\n{code}\nend\n")
    return list(root.find(".//SgBasicBlock"))[bool(declarations) :]


def output_of(source, name, folder, *flags):
    (folder / name).write_bytes(source.encode() if isinstance(source, str) else source)
    built = subprocess.run(
        ["gfortran", *_FLAGS, *flags, f"-I{FOLDER}", name, "-o", "program"], cwd=folder, capture_output=True
    )
    assert built.returncode == 0, built.stderr.decode(errors="replace")
    return subprocess.run([folder / "program"], capture_output=True, check=True, timeout=20).stdout
