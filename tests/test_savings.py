"""However a source, a rule file or a setting is saved, the result is the same and its other bytes stay."""

import re
from pathlib import Path

import pytest
from builds import run
from programs import squares
from savings import BOM, LATIN_1, SAVINGS, SHIFT_JIS, code_of, lost_lines

from xevolver.cli.pipes import src2xml, xml2src, xsltexec
from xevolver.cli.tgen import xev_modgen
from xevolver.cli.xevolver import xevolver

TESTS = Path(__file__).parent
EXAMPLES = TESTS.parent / "examples"
FOLDER = "mes données"
each_saving = pytest.mark.parametrize("saving", SAVINGS)
NESTS = {
    ".f90": """\
program p
  implicit none
  integer :: a(40, 40), i, j
  !$xev DIRECTIVE
  do i = 1, 40
    do j = 1, 40
      a(i, j) = twice(i) - j
    end do
  end do
  print *, a
contains
  pure integer function twice(k)
    integer, intent(in) :: k
    twice = 2*k
  end function
end program
""",
    ".f": """\
      program p
      integer a(40, 40)
c$xev DIRECTIVE
      do 10 i = 1, 40
      do 10 j = 1, 40
        a(i, j) = 2*i
     &          - j
   10 continue
      print *, a
      end
""",
    ".c": """\
#include <stdio.h>
#define TWICE(k) \\
  (2 * (k))
static int a[40][40];
int main(void) {
#pragma xev DIRECTIVE
  for (int i = 0; i < 40; i++) {
    for (int j = 0; j < 40; j++) {
      a[j][i] = TWICE(i) - j;
    }
  }
  printf("%d %d\\n", a[3][39], a[39][5]);
  return 0;
}
""",
}


def nest(suffix, directive):
    text = NESTS[suffix].replace("DIRECTIVE", directive)
    return (text if directive else re.sub(r".*xev \n", "", text)).encode()


def output_of(workspace, name, data, *options):
    result = workspace.drive("dst", "-t", workspace.write(f"{FOLDER}/{name}", data), *options)
    assert result.exit_code == 0 and "warning" not in result.stderr, result.stderr
    return Path("dst", name).read_bytes()


def require_alike(workspace, saving, name, plain, *options):
    saved = SAVINGS[saving](plain, Path(name).suffix)
    expected, output = (output_of(workspace, name, data, *options) for data in (plain, saved))
    assert code_of(plain) != code_of(expected) == code_of(output)
    assert not lost_lines(plain, expected, saved, output)
    return saved, output


@each_saving
@pytest.mark.parametrize("suffix", NESTS)
@pytest.mark.parametrize("directive", ["loop unroll_jam(3)", "loop auto", ""])
def test_driver(directive, suffix, saving, workspace):
    options = [] if directive else ["--auto", "--system", "cpu"]
    saved, output = require_alike(workspace, saving, f"a{suffix}", nest(suffix, directive), *options)
    assert (output.startswith(BOM), output.endswith(b"\n")) == (saved.startswith(BOM), saved.endswith(b"\n"))
    assert saving != "crlf" or output.count(b"\r\n") == output.count(b"\n") == output.count(b"\r")
    assert saving != "mixed line ends" or output.count(b"\r\n") == output.count(b"\n") - 1 == output.count(
        b"\r"
    )
    for comment in (LATIN_1, SHIFT_JIS):
        assert (comment in output) == (comment in saved)


@pytest.mark.parametrize(
    ("path", "saving", "system"),
    [
        ("gpu/programs/declared.f90", "upper case", "gpu"),
        ("mpi/line.c", "form feeds", "cpu"),
        ("cases/apply_jam_generic_pure.f90", "mixed line ends", "cpu"),
    ],
)
def test_other_rules(path, saving, system, workspace):
    require_alike(workspace, saving, Path(path).name, (TESTS / path).read_bytes(), "--system", system)


def test_mpi_shares_the_same_variables_in_upper_case(workspace):
    plain = (TESTS / "mpi/extremes.f90").read_bytes()
    outputs = (output_of(workspace, "a.f90", data) for data in (plain, SAVINGS["upper case"](plain, ".f90")))
    assert len({code_of(output) for output in outputs}) == 1


@each_saving
@pytest.mark.parametrize("suffix", NESTS)
def test_pipes(suffix, saving, workspace):
    plain = nest(suffix, "tag")
    workspace.write("r.json", '{"xev tag": {"chillUnroll": {"loopName": "j", "factor": 2}}}')
    outputs = []
    for data in (plain, SAVINGS[saving](plain, suffix)):
        tree = workspace.invoke(src2xml, workspace.write(f"{FOLDER}/a{suffix}", data)).stdout_bytes
        assert workspace.invoke(xml2src, stdin=tree).stdout_bytes == data
        tree = workspace.invoke(xsltexec, "r.json", stdin=tree).stdout_bytes
        outputs.append(code_of(workspace.invoke(xml2src, stdin=tree).stdout_bytes))
    assert code_of(plain) != outputs[0] == outputs[1]


def in_every_way(data, suffix):
    for saving in ORDER[: -1 if suffix == ".f" else None]:  # gfortran takes no BOM before a tab.
        data = SAVINGS[saving](data, suffix)
    return data


ORDER = ["latin-1", "shift-jis", "shift-jis backslash last", "form feeds", "tabs", "upper case"]
ORDER += ["no last newline", "crlf", "bom"]


@pytest.mark.parametrize("suffix", NESTS)
def test_builds(suffix, workspace, monkeypatch):
    """A tuned choice also outlasts saving the source in another way."""
    plain, compiler = nest(suffix, "loop unroll(tune(3, 2))"), "gcc" if suffix == ".c" else "gfortran"
    expected = workspace.printed(workspace.write(f"plain{suffix}", plain))
    source = workspace.write(f"{FOLDER}/src/a{suffix}", in_every_way(plain, suffix))
    settings = (
        f"[project]\nsources = ['src']\n[system.s]\nbuild = '{compiler} -w a.* -o app'\nrun = './app'\n"
    )
    workspace.write(f"{FOLDER}/xev.toml", as_settings(settings))
    monkeypatch.chdir(FOLDER)
    monkeypatch.setenv("XEV_TIMING_LOCK", str(workspace.folder / "lock"))
    run("xevfc", compiler, "-w", source, "-o", "app")
    assert run("./app").encode() == expected
    for command in (["verify"], ["tune", "--trials", "1"]):
        result = workspace.invoke(xevolver, *command, "--system", "s")
        assert result.exit_code == 0, result.output


def as_settings(text):
    return BOM + (b"# %s %s\n\t%s" % (LATIN_1, SHIFT_JIS, text.encode().rstrip())).replace(b"\n", b"\r\n")


def tuned(workspace, extra=""):
    """Settings as `tune` writes them, for the plain source."""
    from xevolver.engine.tuning import Setting, Tuned, Tuning
    from xevolver.fortran.library import Library
    from xevolver.project.config import Config
    from xevolver.project.transform import Transformer
    from xevolver.project.tuned_file import write_tuned

    workspace.write("xev.toml", as_settings("[system.s]"))
    source = workspace.write(f"{FOLDER}/a.f90", squares("loop unroll(tune(2, 5))"))
    transformer = Transformer([], Config().system(None), Library())
    tuning = transformer.tuning = Tuning(Tuned(workspace.folder, {}))
    transformer.transform(source.read_bytes(), source, [])
    [visit] = tuning.visits
    settings = {visit.key: Setting(dict.fromkeys(visit.choices.asked, 5))}
    path = write_tuned(workspace.folder, "s", settings, 2)
    path.write_bytes(saved := as_settings(path.read_text() + extra) + b"\r\n")
    if not extra:
        assert write_tuned(workspace.folder, "s", settings, 2).read_bytes().rstrip() == saved.rstrip()
    return source.read_bytes()


@each_saving
def test_a_tuned_choice_outlasts_saving(saving, workspace):
    saved = SAVINGS[saving](tuned(workspace), ".f90")
    assert b"a(i+4)" in code_of(output_of(workspace, "a.f90", saved, "--system", "s"))


@pytest.mark.parametrize(
    ("extra", "key"),
    [("[sytem.t]", "sytem"), ("[[system.s.sight]]", "sight"), ("[[system.s.site]]\nfil = 1", "fil")],
)
def test_a_misspelt_tuned_key_is_named(extra, key, workspace):
    tuned(workspace, extra)
    message = workspace.failure("dst", "-t", FOLDER, "--system", "s")
    assert re.search(rf"xev.tuned.toml:\d\d:1: error: unknown key '{key}'", message)


RULES = {
    "python_rule/timing.py": ("python_rule/series.f90", b"# %s"),
    "xslt_rule/threads.xsl": ("xslt_rule/squares.f90", b"<!-- %s -->"),
    "chill/jam.json": ("chill/matmul.f90", b""),
    "by_example/loop_inv.f90": ("by_example/loop_inv.cases/count.before.f90", b"! %s"),
}


@each_saving
@pytest.mark.parametrize("rule", RULES)
def test_rule_files(rule, saving, workspace):
    (name, comment), path = RULES[rule], EXAMPLES / rule
    source, data = (EXAMPLES / name).read_bytes(), path.read_bytes()
    if path.suffix == ".f90" or saving in (
        "crlf",
        "mixed line ends",
        "bom",
        "no last newline",
        "trailing blanks",
    ):
        data = SAVINGS[saving](data, path.suffix)
    elif saving == "tabs":
        data = re.sub(rb"(?m)^(?:    )+", lambda blanks: b"\t" * (len(blanks[0]) // 4), data)
    elif comment and saving in ("latin-1", "shift-jis"):
        if path.suffix == ".xsl":  # XML that is not UTF-8 must say so.
            encoding = b"ISO-8859-1" if saving == "latin-1" else b"Shift_JIS"
            data = b'<?xml version="1.0" encoding="%s"?>%s' % (encoding, re.sub(rb"<\?xml.*", b"", data))
        data += comment % (LATIN_1 if saving == "latin-1" else SHIFT_JIS)
    saved = workspace.write(
        f"{FOLDER}/{path.stem}{path.suffix.upper() if saving == 'upper case' else path.suffix}", data
    )
    expected = output_of(workspace, "a.f90", source, "-r", path)
    output = output_of(workspace, "a.f90", source, "-r", saved)
    assert code_of(source) != code_of(expected) == code_of(output)
    assert b"\r" not in output and BOM not in output
    if path.suffix == ".f90":
        assert workspace.invoke(xev_modgen, saved, "m.xmod").exit_code == 0
        assert output_of(workspace, "a.f90", source, "-r", "m.xmod") == output


@pytest.mark.parametrize(("suffix", "mark"), [(".c", b"//"), (".F90", b"!"), (".F", b"C")])
def test_a_comment_that_may_swallow_the_next_line(suffix, mark, workspace):
    plain, comment = nest(suffix.lower(), "loop unroll(2)"), mark + " 機能\n".encode("shift_jis")
    before, line, after = re.split(rb"(.*xev.*\n)", plain)
    workspace.write(f"a{suffix}", before + comment + line + after)
    assert "last byte is a backslash" in workspace.failure("dst", "-t", f"a{suffix}")
    output = output_of(workspace, f"a{suffix}", before + comment + b"\n" + line + after)
    assert comment + b"\n" in output
    assert workspace.printed(f"dst/a{suffix}") == workspace.printed(workspace.write(f"b{suffix}", plain))
