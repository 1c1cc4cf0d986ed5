"""Source to XML and back, with its text and from the tree alone."""

import pytest
from front_end import (
    FOLDER,
    PROGRAMS,
    SAMPLES,
    SCHEMA,
    meaning,
    output_of,
    printed,
    read,
    sample,
    through_xml,
)

from xevolver.fortran.form import Form
from xevolver.fortran.read.reader import nothing
from xevolver.fortran.read.source import read_source
from xevolver.fortran.write.printer import write_source

PLAIN = b"program p\n  ! note\n\n  x = 1 + & ! more\n    2; y = 3\n  print *, 'text' ! last\nend\n"
FIXED = b"      PROGRAM P\nC     note\n\n      X = 1 +\n     &  2\n      PRINT *, 'text' ! last\n      END\n"
ENCODINGS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "mixed line ends": lambda data: data.replace(b"\n", b"\r\n", 4),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "no last newline": lambda data: data[:-1],
    "form feed": lambda data: data.replace(b"\n\n", b"\n\f\n").replace(b"1 +", b"1\f+"),
    "dos end of file": lambda data: data + b"\x1a",
    "blanks at line ends": lambda data: data.replace(b"\n", b" \t\n"),
    "latin-1": lambda data: data.replace(b"note", b"caf\xe9").replace(b"text", b"\xfc\xa0"),
    "shift-jis": lambda data: data.replace(b"note", "表示".encode("sjis")).replace(b"text", b"\x83\x5c"),
    "utf-8": lambda data: data.replace(b"note", "é\u2028\x85\uf741\uffff".encode()),
    "controls": lambda data: data.replace(b"text", b"\x00\x1b\t"),
    "markup": lambda data: data.replace(b"note", b"&lt; ]]> <!--").replace(b"text", b'&amp;<">'),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_come_back_byte_for_byte(name):
    assert write_source(through_xml(sample(name))) == (FOLDER / name).read_bytes()


@pytest.mark.parametrize("name", SAMPLES)
def test_procedures_left_unparsed_come_back_byte_for_byte(name):
    data = (FOLDER / name).read_bytes()
    root = read_source(data, FOLDER / name, wanted=nothing)
    SCHEMA.assertValid(root)
    assert write_source(root) == data


@pytest.mark.parametrize("name", SAMPLES)
def test_reformatted_source_has_the_same_tree(name):
    root = sample(name)
    assert meaning(read(printed(root, reformat=True), name)) == meaning(root)


def respelt(root):
    for statement in root.xpath("//*[@digest][not(@cause or @verbatim)]"):
        statement.set("digest", "stale")
    return printed(root)


@pytest.mark.parametrize("name", PROGRAMS)
def test_reformatted_and_respelt_programs_run_the_same(name, tmp_path):
    expected = output_of((FOLDER / name).read_bytes(), name, tmp_path)
    assert expected
    assert output_of(printed(sample(name), reformat=True), name, tmp_path) == expected
    assert output_of(respelt(sample(name)), name, tmp_path) == expected


def test_the_other_preprocessor_branches_survive_reformatting(tmp_path):
    name, flags = "preprocessed.F90", ["-DBACKWARDS", "-DEXTRA", "-DQUIET", "-DGUARD"]
    expected = output_of((FOLDER / name).read_bytes(), name, tmp_path, *flags)
    assert output_of(printed(sample(name), reformat=True), name, tmp_path, *flags) == expected


def test_only_the_expected_statements_are_kept_as_text():
    kept = {name: [v.get("text").split()[0] for v in sample(name).iter("XevVerbatim")] for name in SAMPLES}
    assert {name: words for name, words in kept.items() if words} == {
        "coarrays.f90": ["event", "event", "if", "form", "change", "end"],
        "extensions.cuf": ["integer,", "call"],
        "preprocessed.F90": ["REAL_T", "do", "call", "subroutine"],
    }


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("name", "data"), [("t.f90", PLAIN), ("t.f", FIXED)], ids=["free", "fixed"])
def test_any_bytes_are_kept(encoding, name, data):
    data = ENCODINGS[encoding](data)
    root = through_xml(read(data, name))
    assert root.find(".//XevVerbatim") is None
    assert write_source(root) == data
    assert meaning(read(write_source(root, reformat=True), name), False) == meaning(root, False)
    root.find(".//SgIntVal[@value='2']").set("value", "7")
    edited = write_source(root)
    assert read(edited, name).find(".//SgIntVal[@value='7']") is not None
    assert edited.count(b"\r\n") == data.count(b"\r\n") or b";" in data


@pytest.mark.parametrize("data", [b"", b"\n", b"! only a comment", b"#define A\n", b"end"])
def test_files_with_next_to_nothing(data):
    assert write_source(through_xml(read(data))) == data


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("t.f90", "call f&\n&oo(1, 'a&\n! c\n  &b')\nend &\n program\n"),
        ("t.f90", "x = 1;; y = 2;\n; z = 3\n10 a = 1; 20 b = 2\n99 end\n"),
        ("t.f90", "module m; contains; subroutine a; end subroutine; end module\n"),
        ("t.f90", "do 10 i = 1, 2\nif (a) then\n10 end if\nend\n"),
        ("t.f90", "data: block\nend block data\nend\n"),
        ("t.f90", "select case (i)\n#ifdef A\ncase (1)\n#endif\ncase (2)\nend select\nend\n"),
        ("t.f", "      MODULE PROCEDURES\n      END\n      MODULE SUBROUTINES\n      E N D\n"),
        ("t.f", "      REAL*8 H\n      CHARACTER*8 E1\n      DO 10 H=1,2\n   10 CONTINUE\n      END\n"),
        ("t.f", "      CALL A(1H),1H(,2H'')\n    1 FORMAT(2HAB3HC E)\n      END\n"),
        ("t.f", "      X = 1\n     *+2\n     !+3\n     ;+4\n     #+5\nD     X = 2\n      END\n"),
    ],
)
def test_odd_but_legal_source(name, source):
    root = read(source, name)
    assert root.find(".//XevVerbatim") is None
    assert printed(root) == source
    assert meaning(read(printed(root, reformat=True), name)) == meaning(root)


def test_a_sum_of_2000_terms(tmp_path):
    terms = " &\n".join("+1" * 50 for _ in range(40))
    source = f"program p\nn = 0 &\n{terms}\nprint '(i0)', n\nend\n"
    root = through_xml(read(source))
    assert len(root.findall(".//SgAddOp")) == 2000
    assert printed(root) == source
    next(root.iter("SgIntVal")).set("value", "5")
    assert printed(root) == source.replace("n = 0", "n = 5")
    assert output_of(printed(root, reformat=True), "t.f90", tmp_path) == b"2005\n"


def test_a_sum_too_deep_for_xml_is_kept_as_text():
    source = "n = 0 &\n" + " &\n".join("+1" * 50 for _ in range(60)) + "\nend\n"
    root = read(source)
    assert "nests more than" in root.find(".//XevVerbatim").get("cause")
    assert printed(root) == source


def test_a_chain_of_500_else_ifs(tmp_path):
    arms = "".join(f"else if (n == {n}) then\n  print '(i0)', {n}\n" for n in range(1, 501))
    source = f"program p\nn = 499\nif (n == 0) then\n{arms}end if\nend\n"
    root = read(source)
    assert printed(root) == source
    assert output_of(printed(root, reformat=True), "t.f90", tmp_path) == b"499\n"


def test_code_past_column_72_is_read_only_when_the_line_length_is_given():
    data = b"      X = 1" + b" " * 62 + b"+ 2\n      END\n"
    assert "column 72" in read(data, "t.f").find(".//XevVerbatim").get("cause")
    assert read_source(data, FOLDER / "t.f", form=Form(True, 132)).find(".//SgAddOp") is not None
    assert read_source(data, FOLDER / "t.f", form=Form(True, 72)).find(".//SgAddOp") is None
