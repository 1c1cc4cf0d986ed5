"""C through each command, with the flags that users give their compiler and nothing else."""

import json

import pytest

from xevolver.cli import pipes
from xevolver.cli.xevolver import xevolver
from xevolver.project.builds.compile_commands import with_build_flags
from xevolver.project.flags import Flags

KERNEL = """
#include <stdio.h>
#include "sizes.h"

int main(void)
{
    int a[LENGTH], sum = 0;
    /* Fill it. */
#pragma xev loop reverse
    for (count i = 0; i < LENGTH; i++)
        a[i] = 3 * i;
    for (int i = 0; i < LENGTH; i++)
        sum = 2 * sum + a[i];
    printf("%d\\n", sum);
    return 0;
}
"""
PLAIN = """
int printf(const char *, ...);
int main(void)
{
    int i;
    DIRECTIVE
    for (i = 0; i < 7; i++)
        printf("%d\\n", i);
    return 0;
}
"""
UNROLLED = PLAIN.replace("DIRECTIVE", "#pragma xev loop unroll(2)")


@pytest.fixture
def kernel(workspace):
    workspace.write("include/sizes.h", "#define LENGTH 9\ntypedef long count;\n")
    return workspace.write("src/kernel.c", KERNEL)


def test_include_folder_supplies_types(workspace, kernel):
    output = workspace.transformed(kernel, "-Iinclude", builds=[("-Iinclude",)])
    assert "i--" in output
    assert "    /* Fill it. */\n    for (count i = " in output


@pytest.mark.parametrize(
    "command", [{"command": "cc -O2 -I '../include' -c x.c"}, {"arguments": ["cc", "-isystem", "../include"]}]
)
def test_compile_commands_supply_flags(workspace, kernel, command):
    entry = {"directory": str(workspace.folder / "build"), "file": "../src/kernel.c", **command}
    workspace.write("build/compile_commands.json", json.dumps([entry]))
    assert "i--" in workspace.transformed(kernel, builds=[("-Iinclude",)])


def test_compile_commands_are_read_as_the_compiler_reads_them(workspace, kernel):
    workspace.write("build/more.txt", "-DKEPT=2 -I../include")
    command = "cc -DGONE @more.txt -UGONE -Wp,-DPASSED -o -Dout.o -c ../src/kernel.c"
    entry = {"directory": "build", "file": "../src/kernel.c", "command": command}
    workspace.write("compile_commands.json", json.dumps([entry]))
    flags = with_build_flags(Flags(), kernel)
    assert flags == Flags((workspace.folder / "build/../include",), ("KEPT=2", "PASSED"))


def test_a_file_that_is_compiled_twice_gets_the_macros_that_both_commands_give(workspace, kernel):
    commands = ("cc -DBOTH -DONE -DN=1", "cc -DN=2 -DBOTH -fno-strict-aliasing")
    entries = [{"directory": ".", "file": "src/kernel.c", "command": command} for command in commands]
    workspace.write("compile_commands.json", json.dumps(entries))
    assert with_build_flags(Flags(), kernel).defines == ("BOTH", "XEV_NO_STRICT_ALIASING")


def test_broken_compile_commands_are_located(workspace, kernel):
    workspace.write("compile_commands.json", '[\n{"file": }]')
    assert "compile_commands.json:2:10: error: " in workspace.failure("dst", "-t", kernel)


def test_only_the_rule_that_needs_a_missing_header_refuses(workspace, kernel):
    assert "'sizes.h', which was not found" in workspace.failure("dst", "-t", kernel)
    tree = workspace.invoke(pipes.src2xml, kernel).stdout_bytes
    assert workspace.invoke(pipes.xml2src, stdin=tree).stdout_bytes == kernel.read_bytes()


def test_no_compiler_is_needed(workspace, kernel, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    assert "i--" in workspace.transformed(kernel, "-Iinclude", builds=[("-Iinclude",)])


@pytest.mark.parametrize(
    "directive",
    [
        '_Pragma("xev loop unroll(2)")',
        "#  pragma  XEV  loop \\\n unroll(2)",
        "#pragma xev loop unroll(2) // Two at a time.",
        "#pragma xev loop unroll(2) /* Two at a time. */",
        "#ifndef SLOW\n#pragma xev loop unroll(2)\n#endif",
    ],
)
def test_spellings_of_a_directive(workspace, directive):
    workspace.write("count.c", PLAIN.replace("DIRECTIVE", directive).lstrip().encode())
    output = workspace.transformed("count.c", builds=[(), ("-std=c89",)])
    assert "i += 2" in output
    assert "xev" not in output.lower()


def test_a_directive_inside_a_statement_is_an_error(workspace):
    workspace.write("bad.c", "int f(int n)\n{\n    return n +\n#pragma xev loop unroll(2)\n    1;\n}\n")
    assert "bad.c:4:1: error: " in workspace.failure("dst", "-t", "bad.c")


def test_a_folder_may_mix_languages_and_headers(workspace):
    workspace.write("src/count.h", UNROLLED)
    workspace.write("src/count.f90", "!$xev loop unroll(2)\ndo i = 1, 7\n  print *, i\nend do\nend\n")
    assert workspace.drive("dst", "-t", "src").exit_code == 0
    assert "i += 2" in workspace.read("dst/count.h")
    assert "i + 1" in workspace.read("dst/count.f90")


def test_a_tag_is_bound_as_in_fortran(workspace):
    workspace.write("xev.toml", '[system.mine.tags]\nhot = ["loop peel(1)", "loop unroll(3)"]\n')
    workspace.write("count.c", PLAIN.replace("DIRECTIVE", "#pragma xev hot"))
    assert "i += 3" in workspace.transformed("count.c", "--system", "mine")


def test_a_python_rule_builds_c(workspace):
    workspace.write(
        "twice.py",
        """
        from xevolver.api import Loop, rule

        @rule("demo twice")
        def twice(loop: Loop, title: str, site):
            source = "for ({n} = 0; {n} < 2; {n}++) {\\n{loop}\\n}\\nprintf({title});"
            return site.statements(source, n=site.fresh("i", "int"), loop=loop, title=site.string(title))
        """,
    )
    workspace.write("count.c", PLAIN.replace("DIRECTIVE", "#pragma xev demo twice('a \"b\" \\ ??/')"))
    assert workspace.drive("dst", "-t", "count.c", "-r", "twice.py").exit_code == 0
    assert (
        workspace.printed("dst/count.c", "-trigraphs") == workspace.printed("count.c") * 2 + b'a "b" \\ ??/'
    )


def test_a_stylesheet_sees_bare_bodies_and_may_emit_directives(workspace):
    workspace.write(
        "mark.xsl",
        """
        <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
          <xsl:import href="identity.xsl"/>
          <xsl:template match="SgForStatement[*[4][self::SgExprStatement]]">
            <xsl:text>#pragma xev loop unroll(2)</xsl:text>
            <xsl:apply-imports/>
          </xsl:template>
        </xsl:stylesheet>
        """,
    )
    workspace.write("count.c", PLAIN.replace("DIRECTIVE", ""))
    assert "i += 2" in workspace.transformed("count.c", "-r", "mark.xsl")


def test_xmlrebuild_turns_raw_text_into_elements(workspace):
    workspace.write("count.c", UNROLLED)
    tree = workspace.invoke(pipes.src2xml, "count.c").stdout.replace("<SgReturnStmt", "flush();<SgReturnStmt")
    assert '<SgFunctionRefExp name="flush"/>' in workspace.invoke(pipes.xmlrebuild, stdin=tree).stdout


def test_query_finds_c_in_folders(workspace):
    workspace.write("src/count.c", UNROLLED)
    result = workspace.invoke(xevolver, "query", "//SgForStatement | //SgPragma", "src")
    assert result.stdout.splitlines() == [
        "src/count.c:5: #pragma xev loop unroll(2)",
        "src/count.c:6: for (i = 0; i < 7; i++)",
    ]


def test_fortran_headers_in_a_folder_are_not_read_as_c(workspace):
    header = workspace.write("src/loop.h", "! It's Fortran;\n!$xev loop unroll(2)\ndo i = 1, 7\nend do\n")
    result = workspace.drive("dst", "-t", "src")
    assert (result.exit_code, workspace.read("dst/loop.h")) == (0, header.read_text())
    assert "loop.h: warning: its directives are not applied" in result.stderr
    assert workspace.invoke(xevolver, "query", "//*", "src").output == ""


@pytest.mark.parametrize(("name", "text"), [("a.c", UNROLLED), ("a.f90", "! Old.\n!$xev hot\nend\n")])
def test_lone_carriage_returns_are_reported(workspace, name, text):
    workspace.write(name, text.replace("\n", "\r").encode())
    assert "lone CR" in workspace.failure("dst", "-t", name)


def test_a_directive_in_a_macro_is_not_passed_over(workspace):
    workspace.write("a.c", '#define DIRECTIVE _Pragma("xev loop unroll(2)")' + PLAIN)
    assert "a.c:1:1: error: a directive cannot stand here" in workspace.failure("dst", "-t", "a.c")
