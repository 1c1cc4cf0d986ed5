"""What headers declare, with the real preprocessor, with a header missing, and with no compiler."""

import pytest

from xevolver.c.headers import Headers
from xevolver.c.read.source import read_source
from xevolver.c.write.printer import spell

SOURCE = """#include <absent/header.h>
#include <math.h>
#include "own.h"
#ifdef _WIN32
#include <windows.h>
#endif
/* #define HIDDEN 1 */
#define LOCAL(x) x
"""
OWN = """#include <stddef.h>
#include <deep.h>
#ifdef SINGLE
#define REAL float
#else
#define REAL double
#endif
extern REAL field[SIZE];
typedef struct point { int x; } point_t;
enum side { LEFT, RIGHT };
static inline int half(int field) { return field / 2; }
"""


@pytest.fixture
def headers(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "deep.h").write_text("typedef long index_t;\n")
    (tmp_path / "own.h").write_text(OWN)
    return Headers(tmp_path / "main.c", SOURCE, [tmp_path / "include"], ["SIZE=8"])


def spelt(headers, name):
    return [spell(declaration) for declaration in headers.declarations(name)]


def test_goes_on_past_a_missing_header(headers):
    assert headers.missing == ["absent/header.h"]
    assert {"size_t", "index_t", "point_t", "REAL"} <= headers.typedef_names


def test_declarations_are_expanded(headers):
    assert spelt(headers, "field") == ["extern double field[8];"]
    assert spelt(headers, "struct point") == ["struct point { int x; };"]
    assert spelt(headers, "RIGHT") == spelt(headers, "enum side") == ["enum side { LEFT, RIGHT };"]
    assert spelt(headers, "half") == ["static inline int half(int field)"]
    assert spelt(headers, "x") == []


def test_macros_come_from_every_branch(headers):
    definitions = headers.macros.definitions
    assert [macro.body for macro in definitions["REAL"]] == ["float", "double"]
    assert {"SIZE", "LOCAL", "HUGE_VAL"} <= definitions.keys()
    assert "HIDDEN" not in definitions


def test_tells_the_system_from_the_user(headers):
    assert all(map(headers.is_system, ["sqrt", "size_t", "HUGE_VAL"]))
    assert not any(map(headers.is_system, ["field", "half", "REAL", "SIZE", "index_t", "unknown"]))


def test_reads_own_headers_without_a_compiler(headers, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    assert {"math.h", "stddef.h", "absent/header.h"} <= set(headers.missing)
    assert {"index_t", "point_t", "REAL"} <= headers.typedef_names
    assert spelt(headers, "field") == ["extern REAL field[SIZE];"]


def test_compiler_runs_once_and_only_for_a_doubt(headers, tmp_path, monkeypatch):
    log, compiler = tmp_path / "log", tmp_path / "compiler"
    compiler.write_text(f'#!/bin/sh\necho run >> "{log}"\nexec cc "$@"\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    read_source(b"index_t f(index_t a) { return (a) - (index_t)a; }", tmp_path / "main.c", headers)
    assert not log.exists()
    root = read_source(b"long f(long a) { return (index_t)-a; }", tmp_path / "main.c", headers)
    assert root.find(".//SgCastExp") is not None
    assert headers.macros.definitions and headers.is_system("sqrt")
    assert log.read_text() == "run\n"
