import pytest

SOLVER = """\
program solver
  implicit none
  call work(150, 130)
contains
  subroutine work(n, m)
    integer, intent(in) :: n, m
    real(8) :: a(n, m), b(n, m), total
    integer :: i, j, step
    {fill}
    do i = 1, n
      do j = 1, m
        a(i, j) = sin(real(i*j, 8))
        b(i, j) = 0
      end do
    end do
    {time}
    do step = 1, 3
      {sweep}
      do j = 2, m
        do i = 1, n
          b(i, j) = b(i, j - 1) + a(i, j)
        end do
      end do
      a = b/m
    end do
    total = 0
    {sum}
    do j = 1, m
      do i = 1, n
        total = total + a(i, j)
      end do
    end do
    print '(f12.6)', total
  end subroutine
end program
"""
AUTO = ("--system", "cpu", "--auto")


def solver(workspace, **directives):
    marks = dict.fromkeys(("fill", "time", "sweep", "sum"), "!") | {
        k: f"!$xev {v}" for k, v in directives.items()
    }
    return workspace.write("solver.f90", SOLVER.format(**marks)).name


def test_auto_does_what_is_safe_and_says_why_not_the_rest(workspace):
    output = workspace.transformed(solver(workspace), *AUTO)
    assert (
        "do private(i) if(parallel: 1.0*m*n > 227)\n    do j = 1, m\n      do i = 1, n\n        a(i, j) = sin"
        in output
    )
    assert "do j = 2, m\n        if (2501 <= n) then\n          !$omp parallel do simd\n" in output
    assert "reduction" not in output
    summary = workspace.drive("dst", "-t", "solver.f90", *AUTO).stderr
    assert "solver.f90:10: applied loop locality" in summary
    assert (
        "solver.f90:19: left out omp parallel: running iterations together could run the read of b(i"
        in summary
    )
    assert "2 of 3 nests changed" in summary
    assert "`reassociate = true` in the system would help at solver.f90:28" in summary


def test_a_system_may_let_sums_change_their_order(workspace):
    workspace.write("xev.toml", "[system.cpu]\nreassociate = true\nauto = true\n")
    output = workspace.transformed(solver(workspace), "--system", "cpu")
    assert "!$omp parallel do private(i) reduction(+:total)" in output
    assert "!$omp simd\n      do i = 1, n\n        a(i, j) = sin" in output


def test_kernel_takes_only_its_own_nest(workspace):
    output = workspace.transformed(solver(workspace, fill="kernel", sum="kernel"), "--system", "cpu")
    assert output.count("!$omp parallel") == 1
    assert "$xev" not in output


def test_an_explicit_directive_is_met_or_is_an_error(workspace):
    assert "reduction(+:total)" in workspace.transformed(solver(workspace, sum="omp parallel"), *AUTO)
    message = workspace.failure("dst", "-t", solver(workspace, sweep="omp parallel"), *AUTO)
    assert "cannot apply omp parallel" in message


@pytest.mark.parametrize("place", ["fill", "time", "sweep"])
def test_skip_keeps_auto_off_a_nest(workspace, place):
    output = workspace.transformed(solver(workspace, **{place: "skip"}), *AUTO)
    assert output.count("!$omp parallel") == 1
    assert "$xev" not in output


@pytest.mark.parametrize("anchor", ["  subroutine work", "    integer, intent(in)"])
def test_skip_keeps_auto_off_a_procedure(workspace, anchor):
    source = workspace.read(solver(workspace))
    workspace.write("solver.f90", source.replace(anchor, f"!$xev skip\n{anchor}"))
    assert workspace.transformed("solver.f90", *AUTO) == source


def test_c(workspace):
    workspace.write(
        "grid.c",
        """
        #include <stdio.h>
        static int a[200][300], b[200][300];

        #pragma xev skip
        static void fill(void)
        {
            for (int i = 0; i < 200; i++)
                for (int j = 0; j < 300; j++)
                    a[i][j] = i ^ j;
        }

        int main(void)
        {
            int i, j, small[3], total = 0;
            fill();
            for (i = 0; i < 3; i++)
                small[i] = i;
            if (small[1])
                for (j = 0; j < 300; j++) /* by columns */
                    for (i = 0; i < 200; i++)
                        b[i][j] = a[i][j] + small[2];
            for (i = 0; i < 200; i++) {
                for (j = 0; j < 300; j++)
                    total += b[i][j] * j;
                printf("%d\\n", total);
            }
            return 0;
        }
        """,
    )
    output = workspace.transformed("grid.c", *AUTO)
    assert output.count("#pragma omp parallel for private(j)\n") == 1
    assert "reduction(+:total)" in output
    assert "/* by columns */" in output
    assert "too short for threads" in workspace.drive("dst", "-t", "grid.c", *AUTO).stderr


def test_threads_deep_in_a_nest_start_only_for_enough_work(workspace):
    workspace.write(
        "sweep.f90",
        """
        program cells
          call sweep(3, 4)
          call sweep(40, 300)
        contains
          subroutine sweep(n, m)
            integer :: n, m, i, j, l, k
            real(8) :: moments(n), weights(m, n), flux(m)
            moments = 0
            weights = 0.5
            flux = 1
            do j = 1, 3
              do i = 1, 3
                print *, sum(moments)
                do l = 1, n
                  moments(l) = moments(l) + sum(weights(:, l)*flux)
                end do
                print *, sum(moments)
                do l = 1, n
                  do k = 1, m
                    weights(k, l) = weights(k, l) + flux(k)
                  end do
                end do
              end do
            end do
          end subroutine
        end program
        """,
    )
    output = workspace.transformed("sweep.f90", *AUTO)
    assert "if (1.0*n*size(weights, 1) > " in output and "if (1.0*n*m > 2500) then" in output
    assert output.count("!$omp parallel") == 2


def test_work_test_names_only_what_exists_before_the_loop(workspace):
    def nest(inner):
        return f'puts("");\nfor (int j = 0; j < n; j++) {{\n{inner}\na[j][0]++;\n}}\n'

    row = "for (int i = 0; i < {}; i++) a[j][i] += 1;"
    nests = nest("extern int width;\n" + row.format("width"))
    nests += nest(f"#ifdef EXTRA\n{row.format('extra')}\n#endif")
    workspace.write(
        "rows.c",
        "#include <stdio.h>\ndouble a[300][300];\n#ifdef EXTRA\nint extra;\n#endif\nvoid add(int n) {\n"
        f'for (int t = 0; t < 2; t++) {{ puts(""); for (int u = 0; u < 2; u++) {{\n{nests}}} }} }}\n'
        'int width = 300;\nint main(void) { add(300); printf("%g\\n", a[7][0]); return 0; }\n',
    )
    assert workspace.transformed("rows.c", *AUTO).count("omp parallel") == 2


@pytest.mark.parametrize(
    ("bounds", "test"),
    [("1, j - 1", "1.0*n*n > "), ("m, j + 1, -1", "1.0*n*m > "), ("1, counts(j)", None), ("1, 1000*j", None)],
)
def test_only_a_nest_that_is_surely_small_goes_without_threads(bounds, test, workspace):
    nest = f"do j = 1, n\ndo i = {bounds}\na(i, j) = 0\nend do\nend do\n"
    workspace.write("a.f90", f"subroutine s(a, counts, n, m)\ninteger :: a(m, n), counts(n)\n{nest}end\n")
    assert workspace.drive("dst", "-t", "a.f90", *AUTO).exit_code == 0
    [line] = [line for line in workspace.read("dst/a.f90").splitlines() if "omp parallel" in line]
    assert f"if(parallel: {test}" in line if test else "if(" not in line


def test_a_step_that_only_the_run_tells_counts_in_the_test_for_threads(workspace):
    loop = "do i = first, last, step\na(i) = a(i) + i\nend do\n"
    calls = "call s(1, 20000, 2)\ncall s(20000, 1, -3)\ncall s(1, 9, 4)\nprint *, sum(a)\n"
    inner = f"subroutine s(first, last, step)\ninteger :: first, last, step, i\n{loop}end subroutine\n"
    workspace.write("a.f90", f"integer :: a(20000) = 0\n{calls}contains\n{inner}end\n")
    assert "if(parallel: (1.0*last - first)/step + 1 > " in workspace.transformed("a.f90", *AUTO)


def test_auto_needs_a_system(workspace):
    assert "--auto needs steps for the tag `kernel`" in workspace.failure(
        "dst", "-t", solver(workspace), "--auto"
    )


def test_auto_takes_a_loop_with_an_offset_in_its_test_or_keeps_its_text(workspace):
    loops = "for (int i = 0; i + 1 < n; i++) a[i] = i;\nfor (int k = 0; k+1<n; k++) a[k + 1] += a[k];\n"
    workspace.write("a.c", f"void f(int *a, int n) {{\n{loops}}}\n")
    summary = workspace.drive("dst", "-t", "a.c", "--auto", "--system", "cpu").stderr
    assert "a.c:2: applied omp parallel" in summary and "a.c:3: left out omp parallel" in summary
    assert loops.splitlines()[1] in workspace.read("dst/a.c")
