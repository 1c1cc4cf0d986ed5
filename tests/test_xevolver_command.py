from programs import squares

from xevolver.cli.xevolver import xevolver


def test_help_lists_every_command(workspace):
    listing = workspace.invoke(xevolver, "--help").stdout
    assert all(
        f"\n  {name} " in listing
        for name in "rules query xevdriver src2xml xml2src xsltexec xmlrebuild".split()
    )


def test_rules_show_before_and_after(workspace):
    sections = workspace.invoke(xevolver, "rules").stdout.split("\nloop ")
    assert {"unroll(factor)", "unroll_jam(factor)"} <= {
        s.removeprefix("loop ").split("\n")[0] for s in sections
    }
    assert all("->" in section for section in sections)


def test_rules_by_name_and_from_a_file(workspace):
    workspace.write(
        "r.py",
        'from xevolver.api import *\n@rule("a b")\ndef f(s: Loop, *n: int, fast: bool = False):\n "Doc."',
    )
    assert (
        workspace.invoke(xevolver, "rules", "a", "b", "-r", "r.py").stdout == "a b(n,...) [fast]\n    Doc.\n"
    )
    assert "the nearest is" in workspace.invoke(xevolver, "rules", "unrool").stderr


def test_query_prints_file_line_and_source(workspace):
    workspace.write("src/a.f90", squares())
    workspace.write("src/notes.txt", "do i = 1, 2")

    def query(xpath):
        return workspace.invoke(xevolver, "query", xpath, "src").stdout

    assert query("//SgFortranDo | //SgMultiplyOp") == "src/a.f90:6: do i = 1, 10\nsrc/a.f90:7: a(i) = i*i\n"
    assert query("//SgPragma") == "src/a.f90:5: !$xev loop unroll(4)\n"
    assert query("//PreprocessingInfo[re:test(., 'fill', 'i')]") == "src/a.f90:4: ! Fill the table.\n"
    assert query("//SgInitializedName/@name") == "src/a.f90:3: a\nsrc/a.f90:3: i\n"
    assert query("count(//SgFortranDo)") == "src/a.f90: 1\n"
    assert query("//SgWhileStmt") == ""


def test_query_errors(workspace):
    workspace.write("a.f90", squares())
    result = workspace.invoke(xevolver, "query", "//SgFortranDo", "absent.f90", "a.f90")
    assert (result.exit_code, result.stdout) == (1, "a.f90:6: do i = 1, 10\n")
    for xpath in ("//[", "nonsense()"):
        assert workspace.invoke(xevolver, "query", xpath, "a.f90").stderr.startswith(
            "<xpath>:1:1: error: bad XPath"
        )
