"""Lifted programs must be standard C, and print what gcc's own nested functions make them print."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.c"))
EXAMPLE = Path(__file__).parents[2] / "examples" / "collector"
LIFT = "#pragma xev proc lift\n"


def as_standard_c(*sources, standard="c11", flags=()):
    command = ["clang", f"-std={standard}", "-pedantic-errors", "-O2", *flags, *sources, "-o", "standard"]
    built = subprocess.run(command, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return subprocess.run(["./standard"], capture_output=True, check=True, timeout=60).stdout


def lifted(workspace, *names, options=(), **build):
    result = workspace.drive("dst", "-t", *names, *options)
    assert result.exit_code == 0, result.stderr
    sources = [name for name in map(str, names) if name.endswith(".c")]
    outputs = [f"dst/{Path(name).name}" for name in sources]
    expected = workspace.printed(*sources, "-Dclosure=", *build.get("flags", ()))
    assert expected
    assert as_standard_c(*outputs, **build) == expected
    assert workspace.printed(*outputs, "-Wl,-z,noexecstack", *build.get("flags", ())) == expected
    return "".join(map(workspace.read, outputs))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program(workspace, program):
    lifted(workspace, program)


def test_the_collector(workspace):
    shutil.copytree(EXAMPLE, workspace.folder, dirs_exist_ok=True)
    output = lifted(workspace, "heap.h", "heap.c", "trees.c", options=["--system", "standard"])
    digest, collections = re.findall(rb"\d+", as_standard_c("dst/heap.c", "dst/trees.c"))
    assert int(collections) > 100
    roomy = subprocess.run(["./standard", "200000", "100", "1"], capture_output=True).stdout
    assert re.findall(rb"\d+", roomy) == [digest, b"0"]
    # The path that allocates without collecting stores nothing, and what no closure uses stays out.
    assert (
        "    struct make_frame own_env;\n\n    if (next == space + size) {\n        own_env.left =" in output
    )
    assert not re.search(r"own_env\.(key|branch|value|seed)", output)


def test_closures_are_found_across_files_without_the_keyword(workspace):
    workspace.write("list.h", "struct list { int (*weigh)(int); };\nint sum(struct list *, void (*)(int));\n")
    workspace.write(
        "list.c",
        """
        #include "list.h"
        static int one(int x) { return x > 0; }
        int sum(struct list *list, void (*seen)(int))
        {
            if (!list->weigh) list->weigh = one;
            seen(list->weigh(4));
            return list->weigh(5);
        }
        """,
    )
    workspace.write("other.c", "int apply(int (*f)(int)) { return f(1); }\n")
    workspace.write(
        "main.c",
        """
        #include <stdio.h>
        #include "list.h"
        #pragma xev proc lift
        int main(void)
        {
            int factor = 3, last = 0;
            int weigh(int x) { return x * factor; }
            void seen(int x) { last += x; }
            struct list list = {0};
            factor = sum(&list, seen) + 1;
            list.weigh = weigh;
            factor = sum(&list, seen);
            printf("%d %d\\n", factor, last);
            return 0;
        }
        """,
    )
    lifted(workspace, "list.h", "list.c", "other.c", "main.c")
    assert workspace.read("dst/other.c") == workspace.read("other.c")
    assert "list.h, which gets no output" in workspace.failure("dst", "-t", "list.c", "main.c")


@pytest.mark.parametrize("flags", [(), ("-DMORE",)])
def test_c89_with_cpp_lines(workspace, flags):
    workspace.write(
        "a.c",
        """
        #include <stdio.h>
        static int one(void) { return 1; }
        #ifdef MORE
        static int (*spare)(void) = one;
        static int call(int (*f)(void)) { return f() + spare(); }
        #else
        static int call(int (*f)(void)) { return f(); }
        #endif
        #pragma xev proc lift
        int main(void)
        {
            int n = 1;
        #define STEP 2
            /* Counts. */
            int next(void) { return n += STEP; }
            int first = call(next);
            int second = call(one);
        #ifdef MORE
            next();
            spare = next;
        #endif
            printf("%d %d %d\\n", first, second + STEP, n);
            return 0;
        }
        """,
    )
    assert lifted(workspace, "a.c", standard="c89", flags=flags).count("/* Counts. */") == 1


def test_closure_is_still_a_name(workspace):
    text = "int closure(int closure) { return closure; }\n{}int main(void) { return closure(0); }\n"
    workspace.write("a.c", text.replace("{}", LIFT))
    assert workspace.drive("dst", "-t", "a.c").exit_code == 0
    assert workspace.read("dst/a.c") == text.replace("{}", "")


@pytest.mark.parametrize(
    ("before", "code", "cause"),
    [
        ("", "int o(const void *a, const void *b) { return n; } qsort(0, 0, 1, o);", "qsort, which is code"),
        ("void far(int (*)(int));", "far(f);", "far, which is code"),
        ("void far(int (*)(int)); void near(int g(int)) { far(g); }", "near(f);", "far, which is code"),
        ("struct s { int (*g)(int); }; void far(struct s *);", "struct s s = {f}; far(&s);", "far, which"),
        (
            "struct s { int (*g)(int); }; void far(void *);",
            "struct s s = {f}; void *p = &s; far(p);",
            "opaque(far)",
        ),
        ("struct s { int (*g)(int); }; void far();", "struct s s = {f}; far(&s);", "opaque(far)"),
        ("struct s { int (*g)(int); }; void far(long);", "struct s s = {f}; far((long)&s);", "opaque(far)"),
        ("struct s { int (*g)(int); } s;", "s.g = f; void *p = &s; int (**h)(int) = p;", "first member"),
        ("extern int (*hook)(int);", "hook = f;", "hook, which is code"),
        ("#include <signal.h>", "void h(int s) { n++; } struct sigaction a; a.sa_handler = h;", "closure"),
        ("", "void *p = (void *)f;", "another type"),
        ("", 'printf("%p", f);', "printf"),
        ("#define APPLY(g) g(1)", "APPLY(f);", "a macro"),
        ("#define NEXT f(1)", "NEXT;", "a macro or unparsed code"),
        ("int (*g)(int);\n#define NEXT g(1)", "g = f; NEXT;", "a macro or unparsed code"),
        ("struct s { int (*g)(int); } s;\n#define S (&s)", "s.g = f; S->g(1);", "structure is not known"),
        ("", "void g(void) { goto out; } g(); out: ;", "jumps to the label out"),
        ("", "\n#ifdef A\nint g(void) { return n; }\n#endif\n", "under an #if"),
        ("", "\n#define K 1\nint g(void) { return K; }\n#undef K\n", "cpp line"),
        ("", "goto in; int m; int g(void) { return m = 1; } in: switch (g()) {}", "has been passed"),
        ("#define DECLARE(x) int x = 4", "DECLARE(m); int g(void) { return m; }", "unparsed code declares"),
        ("", "void g(int *p) { n++; } int k __attribute__((cleanup(g)));", "needs its environment"),
        ("", "void g(void) {\n#pragma omp parallel for\nfor (n = 0; n < 8; n++) ; }", "index of a parallel"),
        ("", "void g(void) {\n#pragma omp parallel private(n)\nn = 0; }", "a directive names n"),
        ("", "\n#pragma omp parallel\n{ int t = 1; int g(void) { return t; } g(); }", "has its own t"),
        ("int v(int a, ...) { return a; }", "int (*g) closure (int, ...) = v;", "cannot be passed on"),
    ],
)
def test_refusals(workspace, before, code, cause):
    body = f"int n = 0; int f(int x) {{ return x + n; }}\n{code}\nreturn 0;"
    workspace.write(
        "a.c", f"#include <stdio.h>\n#include <stdlib.h>\n{before}\n{LIFT}int main(void) {{\n{body}\n}}\n"
    )
    message = workspace.failure("dst", "-t", "a.c")
    assert re.search(r"a\.c:\d+:\d+: error: cannot apply proc lift", message)
    assert cause in message


def test_a_structure_may_visit_code_that_does_not_read_it(workspace):
    workspace.write("far.c", "int far(int (*back)(void *), void *p) { return back(p); }\n")
    text = """
        #include <pthread.h>
        #include <stdio.h>
        struct given { int (*give)(int); };
        struct taken { int (*take)(int); };
        int far(int (*)(void *), void *);
        static int back(void *p) { return printf("%d\\n", ((struct taken *)p)->take(1)); }
        static void *start(void *p) { back(p); return 0; }
        #pragma xev proc lift opaque(far)
        int main(void) {
            int n = 4;
            int f(int x) { return x + n; }
            struct given s = {f};
            pthread_t thread;
            pthread_create(&thread, 0, start, &s);
            pthread_join(thread, 0);
            return !far(back, &s);
        }
        """
    lifted(workspace, workspace.write("a.c", text).name, flags=["far.c"])


def test_a_library_keeps_the_structures_of_its_interface(workspace):
    text = f"struct s {{ int (*f)(void); }};\nint call(struct s *p) {{ return p->f(); }}\n{LIFT}"
    workspace.write("a.c", text + "int g(int n) { int h(void) { return n; } return call(&(struct s){h}); }\n")
    assert "call changes its type" in workspace.failure("dst", "-t", "a.c")


def test_a_library_changes_its_interface_only_where_it_says_closure(workspace):
    text = f"int call(int f KEY (void)) {{ return f(); }}\n{LIFT}"
    text += "int g(int n) { int h(void) { return n; } return call(h); }\n"
    workspace.write("a.c", text.replace("KEY", ""))
    assert "call changes its type" in workspace.failure("dst", "-t", "a.c")
    workspace.write("a.c", text.replace("KEY", "closure"))
    assert workspace.drive("dst", "-t", "a.c").exit_code == 0
