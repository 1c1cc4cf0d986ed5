from pathlib import Path

import pytest

from xevolver.c.read.source import read_source
from xevolver.c.write.printer import write_source

KEYWORD = [
    "void f closure (int);",
    "void f(void scan closure (int *));",
    "typedef void *(*move) closure (void *);",
    "struct s { int (*table[4]) closure (void); };",
    "void f(void) { obj *g closure (mover m) { return 0; } }",
    "void f(void) { obj g closure (mover) ; }",
    "void f(void *p) { g((int (*) closure (int))p, ({ 1; })); }",
]
NAME = [
    "int closure(int);",
    "static obj closure(int a) { return a; }",
    "struct obj closure(int);",
    "void CALL closure(int);",
    "typedef int obj; API obj closure(int);",
    "int f(int *p, int closure) { if (*p) closure(1); return a * closure(2) + (int)closure(3); }",
    "void f(void) { int *closure(void); x = (obj *)closure(); y = a * b * closure(1); s.closure(1); }",
]


@pytest.mark.parametrize("text", KEYWORD + NAME)
def test_closure_is_a_keyword_only_between_a_declarator_and_its_parameters(text):
    root = read_source(f"{text}\n".encode(), Path("a.c"))
    assert root.find(".//XevVerbatim") is None
    assert len(root.xpath("//*[@closure]")) == (text in KEYWORD)
    assert bool(root.xpath("//*[@name='closure']")) == (text in NAME)
    assert write_source(root) == f"{text}\n".encode()
    assert b"".join(write_source(root, reformat=True).split()) == "".join(text.split()).encode()
