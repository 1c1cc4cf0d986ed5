import re
from pathlib import Path

import pytest
from devices import compile_for_nvptx, printed_on_host, run_with_shadows
from nest_languages import LANGUAGES
from nests import Nest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("kernels.f90", "copyin(a) copy(b)", "copyin(a) copyout(b)"),
        ("kernels.c", "values[0:count]) ", "values[0:n]) "),
        ("time_loop.f90", "!$acc update device(u)", ""),
        ("gaps.F90", "copyin(a) copy(total) if(", "copyin(a) copy(total) ! "),
        ("overlaps.c", "if (step > 0) {", "if (step > 0) continue; if (0) {"),
        ("deep.f90", "copyout(r%cells", "delete(r%cells"),
    ],
)
def test_shadows_catch_a_wrong_clause_that_the_host_does_not(name, right, wrong, workspace):
    assert workspace.drive("dst", "-t", PROGRAMS / name, "--system", "gpu").exit_code == 0
    head, _, tail = workspace.read(f"dst/{name}").rpartition(right)
    assert head
    broken = [workspace.write(name, f"{head}{wrong}{tail}".encode())]
    expected = printed_on_host([PROGRAMS / name])
    assert printed_on_host(broken) == expected
    assert run_with_shadows(workspace, broken).printed != expected


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_random_nests_with_separate_memory(language, workspace):
    nests = {f"nest{seed}": Nest(seed, language).procedure(f"nest{seed}") for seed in range(1000, 1030)}
    source = re.sub(r".*xev loop.*\n|.*[$ ](omp|acc) .*\n", "", language.program(nests))
    path = workspace.write(f"nests{language.suffix}", source.encode())
    assert workspace.drive("dst", "-t", path, "--system", "gpu", "--auto").exit_code == 0
    assert workspace.read(f"dst/{path.name}").count("acc parallel") > 15
    flags = ["-ffree-line-length-none"] * (language.suffix != ".c")
    expected = printed_on_host([path], *flags)
    assert run_with_shadows(workspace, [f"dst/{path.name}"], *flags).printed == expected


CALLEES = {
    ".f90": (
        """
        module laws
          integer :: gain = 3
        contains
          integer function law(x)
            integer, intent(in) :: x
            law = gain*x
          end function law
        end module laws
        """,
        """
        program main
          use laws
          integer :: a(64), i
          gain = 5
          !$xev kernel
          do i = 1, 64
            a(i) = law(i)
          end do
          print *, a
        end program main
        """,
    ),
    ".c": (
        "int law(int x) { return 3 * x; }\n",
        """
        #include <stdio.h>
        int law(int x);
        int main(void) {
            int a[64];
        #pragma xev acc parallel assume(pure(law))
            for (int i = 0; i < 64; i++) a[i] = law(i);
            printf("%d\\n", a[63]);
        }
        """,
    ),
}


@pytest.mark.parametrize("offload", ["openacc", "openmp"])
@pytest.mark.parametrize("suffix", CALLEES)
def test_a_callee_in_another_file_is_compiled_for_the_device(suffix, offload, workspace):
    names = [f"laws{suffix}", f"main{suffix}"]
    sources = [workspace.write(f"src/{n}", text) for n, text in zip(names, CALLEES[suffix], strict=True)]
    workspace.write("xev.toml", f'[system.gpu]\noffload = "{offload}"\n')
    result = workspace.drive("dst", "-t", "src", "--system", "gpu")
    assert result.exit_code == 0, result.stderr
    outputs = [f"dst/{name}" for name in names]
    assert re.search("acc routine seq|omp declare target", workspace.read(outputs[0]))
    assert printed_on_host(outputs) == printed_on_host(sources)
    compile_for_nvptx(outputs)


REFUSED = """
    subroutine work(a, where, x, n)
      integer :: n, i, k, where(n)
      real :: a(n), x(*), own(n)
      !$xev {directive}
      do i = 1, n
        {body}
      end do
    end subroutine work
"""


@pytest.mark.parametrize(
    ("directive", "body", "cause"),
    [
        ("acc parallel", "a(i) = x(where(i))", "say so with extent('x(1:n)')"),
        ("acc parallel extent('a(1:n)')", "a(i) = 0", "is not a section of an assumed-size"),
        ("acc parallel", "a(i) = a(i - 1)", "they must be independent"),
        ("acc parallel", "do k = 1, n; own(k) = k; end do; a(i) = own(1)", "whose size is not constant"),
        ("acc parallel force", "print *, a(i)", "cannot run on the device"),
        ("acc parallel assume(pure(f))", "a(i) = f(i)", "its source is not seen"),
        ("acc deepcopy(y)", "a(i) = 0", "not a variable that is declared"),
        ("acc deepcopy", "a(i) = 0", "needs the name of a variable"),
    ],
)
def test_refusals(directive, body, cause, workspace):
    path = workspace.write("work.f90", REFUSED.format(directive=directive, body=body))
    assert cause in workspace.failure("dst", "-t", path)


def test_a_data_region_depends_on_its_callees(workspace):
    workspace.write("src/work.f90", REFUSED.format(directive="kernel", body="a(i) = 0"))
    workspace.write("src/main.f90", "real :: a(9), x(9)\n!$xev acc data\ncall work(a, [1], x, 9)\nend\n")
    assert workspace.drive("dst", "-t", "src", "--system", "gpu", "--depfile", "d").exit_code == 0
    assert "acc data copy(a)" in workspace.read("dst/main.f90")
    assert re.search(r"dst/main\.f90:.*work\.f90", workspace.read("d").replace("\\\n", ""))


def test_a_callee_that_is_compiled_on_its_own_gets_its_directive(workspace):
    names = ["laws.f90", "main.f90"]
    for name, text in zip(names, CALLEES[".f90"], strict=True):
        workspace.write(f"src/{name}", text)
    workspace.write("xev.toml", '[project]\nsources = ["src"]\n')
    for name in names:
        assert workspace.drive("dst", "-t", f"src/{name}", "--system", "gpu").exit_code == 0
    assert "acc declare create(gain)" in workspace.read("dst/laws.f90")
    outputs = [f"dst/{name}" for name in names]
    assert run_with_shadows(workspace, outputs).printed == printed_on_host([f"src/{name}" for name in names])


def test_a_file_on_its_own_knows_that_another_has_declared_its_variable(workspace):
    module, main = re.sub("! .*|.*acc data", "", (PROGRAMS / "declared.f90").read_text()).split("\nprogram ")
    sources = [workspace.write("src/table.f90", module), workspace.write("src/main.f90", f"program {main}")]
    workspace.write("xev.toml", '[project]\nsources = ["src"]\n')
    for source in sources:
        assert workspace.drive("dst", "-t", source, "--system", "gpu").exit_code == 0
    outputs = [f"dst/{source.name}" for source in sources]
    assert run_with_shadows(workspace, outputs).printed == printed_on_host(sources)


def test_a_recurrence_stays_inside_the_kernel(workspace):
    workspace.write(
        "product.f90",
        """\
        subroutine multiply(n, a, x, y)
          real :: a(n, n), x(n), y(n)
          !$xev kernel
          do i = 1, n
            do j = 1, n
              y(i) = y(i) + a(i, j)*x(j)
            end do
          end do
        end
        """,
    )
    assert workspace.drive("dst", "-t", "product.f90", "--system", "gpu").exit_code == 0
    assert "copy(y)\n  do i = 1, n\n    !$acc loop seq\n" in workspace.read("dst/product.f90")


def test_a_region_with_no_kernel_in_sight_is_refused(workspace):
    workspace.write("main.f90", "program main\n!$xev acc data\ndo i = 1, 9\ncall sweep\nend do\nend\n")
    assert "main.f90:4:1: error: cannot apply acc data: no kernel" in workspace.failure(
        "dst", "-t", "main.f90"
    )


def test_auto_starts_no_kernel_for_a_line_of_a_grid_or_for_a_few_lanes(workspace):
    workspace.write(
        "sweep.f90",
        """\
        subroutine sweep(n, u, line, block, x)
          real :: u(n, n, n), line(n), block(5, 5), x(5)
          do k = 1, n
            do j = 1, n
              do i = 1, n
                u(i, j, k) = u(i, j, k) + line(i)
              end do
              do i = 1, n
                line(i) = line(i)/2
              end do
            end do
          end do
          do i = 1, 5
            do j = 1, 5
              x(i) = x(i) - block(i, j)
            end do
          end do
          do k = 1, n
            do j = 1, n
              do i = 1, n
                line(i) = line(i) + u(i, 1, 1)
              end do
              print *, line(1)
            end do
          end do
        end
        """,
    )
    result = workspace.drive("dst", "-t", "sweep.f90", "--system", "gpu", "--auto")
    assert re.findall(r":(\d+): applied .*acc parallel", result.stderr) == ["20"]
    assert "each j and k would start a kernel for one line of u" in result.stderr


def test_a_kernel_does_not_hide_from_the_next_that_its_pointers_are_apart(workspace):
    path = workspace.write(
        "copy.c",
        """
        #include <stdio.h>
        static void twice(int n, int *a, int *b) {
        #pragma xev acc parallel
            for (int i = 0; i < n; i++) a[i] = b[i] + i;
        #pragma xev acc parallel
            for (int i = 0; i < n; i++) b[i] = a[n - 1 - i];
        }
        int main(void) {
            int a[64] = {0}, b[64] = {0};
            twice(64, a, b);
            printf("%d\\n", b[1]);
        }
        """,
    )
    assert workspace.transformed(path.name, "--system", "gpu").count("acc parallel loop") == 2
