"""The project-wide call graph."""

RULE = """\
from xevolver.api import *

@rule("graph show", whole_program=True)
def show(target: Statement, project: Project):
    graph = project.call_graph()
    names = lambda procedures: " ".join(sorted(p.name for p in procedures))
    lines = [" | ".join(map(names, graph.components)), names(graph.address_taken)]
    for kind in ("is_indirect", "is_unseen"):
        lines.append(names(e.caller for e in graph.edges if getattr(e, kind)))
    open("graph.txt", "w").write("\\n".join(lines))
"""


def graph(workspace, files):
    workspace.write("rules.py", RULE)
    workspace.write("xev.toml", '[project]\nsources = ["src"]\nrules = ["rules.py"]\n')
    for name, text in files.items():
        workspace.write(f"src/{name}", text)
    result = workspace.drive("dst")
    assert result.exit_code == 0, result.stderr
    return workspace.read("graph.txt").split("\n")


def test_c(workspace):
    library = """\
int odd(int);
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? even(n - 1) : 0; }
int apply(int (*f)(int)) { return f(3); }
"""
    main = """\
int odd(int), apply(int (*)(int)), elsewhere(void);
#define RUN(f) apply(f)
int main(void) {
#pragma xev graph show
  return RUN(odd) + elsewhere();
}
"""
    components, *rest = graph(workspace, {"a.c": library, "b.c": main})
    assert components in ("even odd | apply | main", "apply | even odd | main", "apply | main | even odd")
    assert rest == ["odd", "apply", "main"]


def test_fortran(workspace):
    source = """\
program main
  external leaf
  !$xev graph show
  call apply(leaf)
  call elsewhere(sqrt(2.0))
end
subroutine apply(f)
  external f
  call f()
  call leaf()
end
subroutine leaf()
end
"""
    assert graph(workspace, {"a.f90": source}) == ["leaf | apply | main", "leaf", "apply", "main"]
