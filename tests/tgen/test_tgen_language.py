"""Each case is rules, code, and what the code becomes."""

import pytest
from by_example import applied, program, rule, squeezed, swap

from xevolver.cli.tgen import xevtgen

X = "@var(x, y) exp\n@list(r, r2) exp\n"
S = X + "@var(s) stmt\n@list(b, b2) stmt\n"
PINNED = """@var(k) exp
@list(body) stmt
@ctxdef(pinned) stmt begin
!$xev pin(`k`) begin
@stmt(body)
!$xev end
@end
"""
LOOP = "do i_ = x, y\nb = xevtgen_var\nend do"
INVERSE = S + "@var(i_) exp\n" + rule(f"!$xev inv\n{LOOP}", "do i_ = y, x, -1\nb = xevtgen_var\nend do")
WORDS = "@var(901) value\n@var(902) value operate({})\n" + swap("words(901)", "902")
CASES = {
    "2014": (
        "@variable(n_, lo_, hi_)\n@list(work_)\n@src begin\n!$xev(.) loop evens\ndo n_ = lo_, hi_\n"
        "call xev_exec(work_)\nend do\n@src end\n@dst begin\ndo n_ = lo_, hi_, 2\ncall xev_exec(work_)\n"
        "end do\n@dst end",
        "!$xev loop evens\ndo k = 0, n\nu = k\nv = u\nend do",
        "do k = 0, n, 2\nu = k\nv = u\nend do",
    ),
    "rot": (X + swap("rot(x, r)", "got(r, x)"), "u = rot(1,2,3) + rot(1)", "u = got(2,3,1) + got(1)"),
    "concat": (
        X + '@var(fn) name\n@var(fn2) name operate(concat(fn, "_dp"))\n' + swap("wide(fn(x))", "fn2(x)"),
        "u = wide(erf(t))",
        "u = erf_dp(t)",
    ),
    "value": (WORDS.format("mul(901, 8)"), "u = words(4) + words(n)", "u = 32 + words(n)"),
    "integer division": (WORDS.format("div(sub(0, 901), 2)"), "u = 2*words(7)", "u = 2*(-3)"),
    "term": (
        "@var(t) term\n@trans term src(old(t)) dst(new(t, 1))",
        "!$xev a(old(3))\nu = 1",
        "!$xev a(new(3, 1))\nu = 1",
    ),
    "condition": (
        "@condef(zero) is exp(`0`)\n@var(d) exp cond(not(zero))\n" + swap("inv(d)", "recip(d)"),
        "u = inv(w) + inv(0)",
        "u = recip(w) + inv(0)",
    ),
    "contains binds": (
        X + "@condef(c) contains exp(`g(y)`)\n@var(d) exp cond(c) norec\n" + swap("f(d)", "h(y)"),
        "u = f(g(1) + g(2)) + f(3)",
        "u = h(1, 2) + f(3)",
    ),
    "same": (
        "@var(m) name\n@condef(c) same name(m)\n@var(n) name cond(c)\n" + swap("f(m, n)", "m"),
        "u = f(a, A) + f(a, c)",
        "u = a + f(a, c)",
    ),
    "context": (
        PINNED + swap("nz", "k", "context(pinned)"),
        "u = nz\n!$xev pin(`64`) begin\n! why\nv = nz\n!$xev end\nw = nz",
        "u = nz\n!$xev pin(`64`) begin\n! why\nv = 64\n!$xev end\nw = nz",
    ),
    "closers count": (
        PINNED + swap("nz", "k", "context(pinned)"),
        "!$xev pin(`64`) begin\nv = nz\n!$xev end pin",
        "!$xev pin(`64`) begin\nv = nz\n!$xev end pin",
    ),
    "ends": (
        S + "@var(e) ends\n" + rule("!$xev hot begin\n@stmt(b)\n!$xev end tgen_ends(e)", "@stmt(b)"),
        "!$xev hot begin\nu = 1\n!$xev hot end",
        "u = 1",
    ),
    "cancel": (
        X + "@ctxdef(c) exp(`on(x)`)\n@ctxdef(d) exp(`off(x)`) cancel(c)\n" + swap("z", "1", "context(c)"),
        "u = on(z + off(z)) + z",
        "u = on(1 + off(z)) + z",
    ),
    "recursion": (X + swap("f(x)", "g(f(x))"), "u = f(f(1))", "u = g(f(g(f(1))))"),
    "norec and alias": (
        X + "@var(raw) exp alias(x) norec\n" + swap("f(x)", "g(x, raw)"),
        "u = f(f(1))",
        "u = g(g(1, 1), f(1))",
    ),
    "mode": (
        X
        + '@var(m) exp mode("in", pair("y", x))\n'
        + swap("let(x, m)", "m")
        + '@mode("in")\n'
        + swap("it", "y"),
        "u = let(3, 2 + it) + it",
        "u = 2 + 3 + it",
    ),
    "first wins": (X + swap("f(x)", "1") + swap("f(2)", "2"), "u = f(2)", "u = 1"),
    "equality": (X + swap("x+x", "2*x"), "u = p+q\nv = a(I)+A(i)", "u = p+q\nv = 2*a(I)"),
    "kinds of literal differ": (X + swap("f(x, x)", "x"), "u = f(1, .true.)", "u = f(1, .true.)"),
    "precedence": (X + swap("sq(x)", "x*x"), "u = 1/sq(a+c)", "u = 1/((a+c)*(a+c))"),
    "brackets stay": (X + swap("x*y", "y*x"), "u = 1 + (a*c)", "u = 1 + (c*a)"),
    "list first": (X + swap("f(r, 0, r2)", "g(r2, r)"), "u = F(1, 2, 0, 3)", "u = g(3, 1, 2)"),
    "array or call": (X + swap("a(x)", "a(x, 1)"), "real a(3)\na(1) = a(2)", "real a(3)\na(1, 1) = a(2, 1)"),
    "not a member": (swap("nz", "4"), "u = q%nz + nz", "u = q%nz + 4"),
    "not a subroutine": (X + swap("f(x)", "x"), "call f(f(1))", "call f(1)"),
    "exp block": (
        X + "@trans exp src begin\ncall f(x)\n@end\n@trans exp dst begin\ncall g(x, x)\n@end",
        "if (c) call f(1)",
        "if (c) call g(1, 1)",
    ),
    "overlapping runs": (
        X + rule("call f(x)\ncall f(y)", "call g(x, y)"),
        "call f(1)\ncall f(2)\ncall f(3)\ncall f(4)\ncall f(5)",
        "call g(1, 2)\ncall g(3, 4)\ncall f(5)",
    ),
    "delete keeps comments": (X + rule("call f(x)", ""), "! a\ncall f(1) ! b\nu = 1", "! a\n! b\nu = 1"),
    "rest of block": (
        S + rule("call a\n@stmt(b)", "@stmt(b)\ncall z"),
        "call a\nu = 1\nv = 2",
        "u = 1\nv = 2\ncall z",
    ),
    "step is not optional": (
        INVERSE,
        "!$xev inv\ndo k = 1, 9, 2\nend do",
        "!$xev inv\ndo k = 1, 9, 2\nend do",
    ),
    "labelled do": (
        INVERSE,
        "!$xev inv\ndo 10 k = 1, 9\nu = k\n10 continue",
        "do k = 9, 1, -1\nu = k\nend do",
    ),
    "comments": (
        INVERSE,
        "! a\n!$xev inv\n! b\ndo k = 1, 9 ! c\n! d\nu = k ! e\n! f\nend do ! g\n! h",
        "! a\n! b\ndo k = 9, 1, -1 ! c\n! d\nu = k ! e\n! f\nend do ! g\n! h",
    ),
    "empty body": (INVERSE, "!$xev inv\ndo k = 1, 9\n! a\nend do", "do k = 9, 1, -1\n! a\nend do"),
    "data": (
        "@var(901) exp\n" + rule("data xevtgen_var /901/", "save\ndata xevtgen_var /901/"),
        "data u, v /1, 2/",
        "save\ndata u, v /1, 2/",
    ),
    "format": (
        "@var(v) exp\n" + rule("1 format('v')", "1 format('v', 'v')"),
        "1 format(i3)",
        "1 format(i3, i3)",
    ),
    "derived type": (
        X + rule("type(x) :: r", "type(x), save :: r"),
        "type(t) :: a, c",
        "type(t), save :: a, c",
    ),
    "pointer": (X + rule("x => xevtgen_var", "x => xevtgen_var\ncall f"), "p1 => a", "p1 => a\ncall f"),
    "rule turns a context on": (
        S
        + "@src begin\n!$xev wide\n@stmt(s)\n@end dst ctxdef(w) begin\n@stmt(s)\n@end\n"
        + swap("1", "2", "context(w)"),
        "!$xev wide\nu = 1\nv = 1",
        "u = 2\nv = 1",
    ),
    "no else": (
        S + rule("if (x) then\n@stmt(b)\nelse\n@stmt(b2)\nend if", "@stmt(b2)"),
        "if (c) u = 1\nif (d) then\nv = 1\nelse\nv = 2\nend if",
        "if (c) u = 1\nv = 2",
    ),
    "declaration": (
        X + rule("real :: r", "real(8) :: r"),
        "real :: a(3), c = 1\ninteger :: i",
        "real(8) :: a(3), c = 1\ninteger :: i",
    ),
    "common": (
        X + rule("common /x/ xevtgen_var", "common /x/ xevtgen_var\nsave"),
        "common /c/ u, v",
        "common /c/ u, v\nsave",
    ),
    "arguments": (X + swap("f(x, xevtgen_var)", "g(x, xevtgen_var)"), "u = f(1, 2)", "u = g(1, 2)"),
    "assignment": (X + rule("if (y) x = xevtgen_var", "x = xevtgen_var"), "if (c) u = 1", "u = 1"),
    "directive to code": (
        "@var(t) term\n" + rule("!$xev show(t)", "print *, t"),
        "!$xev show(`a + 1`)\n!$xev show(n)\nu = 1",
        "print *, a + 1\nprint *, n\nu = 1",
    ),
    "repeat": (X + "@repeat\n" + swap("f(x)", "g(x)") + swap("g(x)", "x"), "u = f(f(1))", "u = 1"),
    "counted": (
        X + rule("call zero(x, y)", "@for(k, 1, y) begin\nx(k) = 0\n@end"),
        "integer, parameter :: n = 3\ncall zero(a, n)",
        "integer, parameter :: n = 3\na(1) = 0\na(2) = 0\na(3) = 0",
    ),
    "comparison": (
        X + "@var(n) exp cond(gt(1), le(n, 3))\n" + swap("f(n)", "0"),
        "u = f(1) + f(3) + f(4) + f(m)",
        "u = f(1) + 0 + f(4) + f(m)",
    ),
    "type": (
        "@var(x) exp cond(type(integer))\n" + swap("x/2", "half(x)"),
        "real :: i\ninteger :: a\nu = i/2 + a/2",
        "real :: i\ninteger :: a\nu = i/2 + half(a)",
    ),
    "rank": (
        "@var(x) exp cond(rank(1))\n" + swap("f(x)", "g(x)"),
        "real a(3), c(3, 3)\nu = f(a) + f(c) + f(c(:, 1)) + f(a(1))",
        "real a(3), c(3, 3)\nu = g(a) + f(c) + g(c(:, 1)) + f(a(1))",
    ),
    "pure": (
        "@var(x) exp cond(pure)\n" + swap("x**2", "x*x"),
        "u = sin(t)**2 + ext(t)**2",
        "u = sin(t)*sin(t) + ext(t)**2",
    ),
    "invariant": (
        "@var(x) exp cond(invariant)\n" + swap("abs(x)", "x"),
        "do i = 1, 9\nu = abs(i) + abs(n)\nend do",
        "do i = 1, 9\nu = abs(i) + n\nend do",
    ),
    "named cycles in strips": (
        S
        + "@var(i_) exp\n"
        + rule(f"!$xev strips\n{LOOP}", "do k = x, y, 4\n" + LOOP.replace("x, y", "k, k + 3") + "\nend do"),
        "!$xev strips\nn: do i = 1, 8\nif (u) cycle n\ndo\ncycle n\nend do\nexit n\nend do n",
        "n: do k = 1, 8, 4\nn2: do i = k, k + 3\nif (u) cycle\ndo\ncycle n2\nend do\n"
        "exit n\nend do n2\nend do n",
    ),
    "label stays on its statement": (
        rule("u = 1\nv = 2", "v = 2\nu = 1"),
        "goto 5\nu = 1\n5 v = 2",
        "goto 5\n5 v = 2\nu = 1",
    ),
    "region holds all the new code": (
        X + rule("x = y + 1", "x = y\nx = x + 1"),
        "!$omp critical\nu = v + 1\n!$omp end critical",
        "!$omp critical\nu = v\nu = u + 1\n!$omp end critical",
    ),
    "independent": (
        S + "@var(i_) exp cond(independent)\n" + rule(LOOP, "do i_ = y, x, -1\nb = xevtgen_var\nend do"),
        "real a(9)\ndo i = 2, 9\na(i) = i\nend do\ndo i = 2, 9\na(i) = a(i-1)\nend do",
        "real a(9)\ndo i = 9, 2, -1\na(i) = i\nend do\ndo i = 2, 9\na(i) = a(i-1)\nend do",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_case(workspace, name):
    rules, before, after = CASES[name]
    assert applied(workspace, rules, before) == squeezed(after)


def test_clean_extracts(workspace):
    applied(
        workspace, X + "@clean\n" + rule("call f(x)", "call seen(x)"), "u = 1\nif (c) call f(2)\ncall f(3)"
    )
    assert squeezed(workspace.read("dst/a.f90")) == ["callseen(2)", "callseen(3)", "endprogram"]


@pytest.mark.parametrize(
    ("rules", "line", "cause"),
    [
        (X + swap("f(x)", "y"), 4, "nothing binds the variable y"),
        (S + rule("call f(x)", "u = 1\n@stmt(b)"), 10, "nothing binds the variable b"),
        (S + rule("u = 1\ncall f(s)", ""), 8, "stmt variable s cannot stand for an expression"),
        (X + "@src begin\nu = x\n@end", 4, "has no dst"),
        ("@dst begin\n@end", 2, "no stmt src"),
        ("@var(x)", 2, "needs a kind"),
        ("@list(x) name", 2, "no list of kind name"),
        ("@frob", 2, "unknown directive"),
        ('@trans exp src("a") dst("b")', 2, "back-quotes"),
        (swap("a +", "b"), 2, "not an expression"),
        ("@var(x) exp cond(c)", 2, "no condition c"),
        (swap("a", "b", "context(c)"), 2, "no context c"),
        (X + swap("x", "f(x)"), 4, "without end"),
        (rule("@stmt(s)", ""), 3, "not a declared variable"),
        ('@include("none.xsl")', 2, "cannot find none.xsl"),
        ("!$xev end", 2, "closes no block"),
        ("u = 1", 1, "defines no rule"),
    ],
)
def test_mistake_is_reported_at_its_line(workspace, rules, line, cause):
    workspace.write("rule.f90", program(rules))
    result = workspace.invoke(xevtgen, "rule.f90")
    assert result.exit_code == 1
    assert result.stderr.startswith(f"rule.f90:{line}:")
    assert cause in result.stderr
    assert not (workspace.folder / "rule.xsl").exists()


@pytest.mark.parametrize(
    ("rules", "code", "cause"),
    [
        (X + "@repeat(5)\n" + swap("f(x)", "f(x + 1)"), "u = f(1)", "no fixed point in 5 passes"),
        (X + "@repeat\n" + swap("f(x)", "g(f(x), f(x))"), "u = f(1)", "no fixed point"),
        (rule("!$xev again", "u = 1\n!$xev again"), "!$xev again\nv = 1", "keep emitting `again`"),
        (X + swap("f(x)", "x*x"), "u = f(k=1)", "x has caught a keyword argument"),
        (WORDS.format("div(1, 901)"), "u = words(0)", "divides by zero"),
        (
            S + rule("do\n@stmt(b)\nend do", "@stmt(b)"),
            "n: do\nexit n\nend do n",
            "construct n would be lost",
        ),
        (
            S + rule(LOOP, f"{LOOP}\n{LOOP}"),
            "!$omp do\ndo i_ = 1, 2\nu = 1\nend do",
            "several loops of one that threads share",
        ),
        (rule("u = 1\nv = 2", "call f"), "goto 5\nu = 1\n5 v = 2", "label 5 would be lost"),
    ],
)
def test_failure_while_applying(workspace, rules, code, cause):
    workspace.write("rule.f90", program(rules))
    workspace.write("a.f90", program(code))
    assert cause in workspace.failure("dst", "-r", "rule.f90", "-t", "a.f90")


@pytest.mark.parametrize(
    ("source", "destination", "code", "expected"),
    [
        (
            "real, pointer :: r",
            "real, allocatable :: r",
            "real, pointer :: a(:)",
            "real, allocatable :: a(:)",
        ),
        (
            "real, allocatable :: r",
            "real, pointer :: r",
            "real, allocatable :: a(:)",
            "real, pointer :: a(:)",
        ),
        ("real :: r", "real, save :: r", "real, pointer :: a", "real, pointer :: a"),
        (
            "real, dimension(x) :: r",
            "real, dimension(x, 2) :: r",
            "real, dimension(3) :: a(5), b",
            "real, dimension(3, 2) :: a(5), b",
        ),
        (
            "character(x) :: r",
            "character(x + 1) :: r",
            "character(3) :: a*7, b",
            "character(3 + 1) :: a*7, b",
        ),
        ("real :: r", "double precision :: r", "real :: a, b*16", "double precision :: a\nreal*16 :: b"),
        ("use m, only: x", "use m\ncall init(x)", "use m, only: a => b", "use m\ncall init(a)"),
        ("call need(r)", "use m, only: r", "call need(a, b)", "use m, only: a, b"),
    ],
)
def test_declared_names_keep_only_what_is_their_own(workspace, source, destination, code, expected):
    rules = "@var(x) exp\n@list(r) exp\n" + rule(source, destination)
    assert applied(workspace, rules, code) == squeezed(expected)


def test_rule_at_every_level_of_a_long_sum(workspace):
    code = "u = a0" + "".join(f" + a{n} &\n" for n in range(1, 1500)) + "+ 1"
    assert applied(workspace, "@var(x, y) exp\n" + swap("x + y", "x - y"), code) == squeezed(
        code.replace("+", "-")
    )


def test_code_that_a_context_caught_stays_whole(workspace):
    rules = "@var(x, y, z) exp\n@var(kept) exp alias(x) norec\n@ctxdef(c) exp(`w(x)`)\n"
    rules += swap("f(y, z)", "g(y, z)") + swap("h", "kept", "context(c)")
    assert applied(workspace, rules, "u = w(f(a + b, h))") == ["u=w(g(a+b,f(a+b,h)))"]


def test_unwritten_stride_is_not_code(workspace):
    rules = "@condef(one) contains exp(`1`)\n@var(x) exp cond(one)\n" + swap("f(x)", "0") + swap("1", "2")
    assert applied(workspace, rules, "u = a(1:n) + f(b(:))") == ["u=a(2:n)+f(b(:))"]


def test_many_lists_in_one_pattern(workspace):
    lists = "".join(f"{name} = xevtgen_var\n" for name in "abcdef")
    rules = "@list(a, b, c, d, e, f) stmt\n" + rule(f"{lists}call last", "call found")
    code = "call last\n" + "u = 1\n" * 200
    assert applied(workspace, rules, code) == ["callfound", *["u=1"] * 200]


def test_lists_between_equal_items(workspace):
    rules = "@var(x) exp\n@list(a, b, c) exp\n" + swap("f(a, x, b, x, c)", "g(x, b)")
    assert applied(workspace, rules, "u = f(1, 2, 3, 4, 3, 5)") == ["u=g(3,4)"]
