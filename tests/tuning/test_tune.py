import subprocess
import tomllib
from collections import Counter

import optuna
import pytest
from projects import command, configure, pretending, project  # noqa: F401

from xevolver.engine.choices import Choice
from xevolver.project.tune.measuring import is_faster
from xevolver.project.tune.results import Answers, Move, Result, Trial
from xevolver.project.tune.study import Study, default_storage
from xevolver.project.tune.tuner import Tuner
from xevolver.project.verify.workshop import Status

pytestmark = pytest.mark.usefixtures("project")


def tune(workspace, *options, **status):
    return command(workspace, "tune", *options, **status)


def stored(workspace, system="s"):
    return tomllib.loads(workspace.read("xev.tuned.toml"))["system"][system]["site"]


def result():
    (study,) = optuna.get_all_study_summaries("sqlite:///.xev/tune.db")
    return Result.read(study.user_attrs["result"])


def generated(workspace):
    done = workspace.drive("dst", "--system", "s")
    assert done.exit_code == 0, done.stderr
    return workspace.read("dst/main.c"), done.stderr


def test_the_best_choices_are_found_stored_and_used(workspace):
    pretending(workspace, "knob(32)", build="echo >> $XEV_PROJECT/builds; gcc main.c -o app")
    assert "cost -= 20;" in generated(workspace)[0]
    assert "wins: 1.72x" in tune(workspace, "--trials", 12)
    assert stored(workspace)[0]["choices"] | {"idle": 1} == {
        "size": 32,
        "deep": True,
        "style": "b",
        "idle": 1,
    }
    assert "cost -= 42;" in generated(workspace)[0]
    found = result()
    assert found.speed_up == found.sites[0].speed_up == 100 / 58
    assert "+  cost -= 42;" in found.diff
    assert found.trials[0].seconds == 80
    # No text is built twice, whatever `idle` is.
    assert len({trial.digest for trial in found.trials}) == len(found.trials)
    assert len(workspace.read("builds")) == len(found.trials) + 1


def test_failures_are_recorded_and_passed_over(workspace):
    pretending(workspace, "fault(tune(refuse, wrong, crash, hang, junk, fine))")
    tune(workspace)
    statuses = {str(trial.answers[0]).removeprefix("kind = "): trial.status for trial in result().trials}
    assert statuses == {
        "refuse": "refused",
        "wrong": "wrong",
        "crash": "crashed",
        "hang": "cut off",
        "junk": "build failed",
        "fine": "measured",
    }
    assert stored(workspace)[0]["choices"] == {"kind": "fine"}


def test_the_original_wins_against_a_small_gain(workspace):
    pretending(workspace, "save(tune(-5, 1, 2))")
    assert "the original wins" in tune(workspace)
    assert stored(workspace)[0]["unchanged"] is True
    assert "cost -=" not in generated(workspace)[0]


def test_a_winner_that_fails_the_check_build_gives_way(workspace):
    check = "gcc main.c -o app && if grep -q '= 50' main.c; then echo 'echo no' > app; fi"
    pretending(workspace, "save(tune(10, 50))", check_build=check)
    assert "fails a second look" in tune(workspace)
    assert stored(workspace)[0]["choices"] == {"saving": 10}


def test_sites_add_up_and_each_may_stay_unchanged(workspace):
    pretending(workspace, *["save(tune(1, 30, 60))"] * 4, "save(tune(-30, -40))", "save(7)")
    tune(workspace, "--trials", 18)
    assert [site.get("choices") for site in stored(workspace)] == [*[{"saving": 60}] * 4, None]
    assert [site.speed_up for site in result().sites] == [*[413 / 353] * 4, 1]


def test_an_interrupted_search_goes_on(workspace, monkeypatch):
    pretending(workspace, "save(tune(10, 20, 30, 40))")
    record = Tuner._recorded

    def interrupting(tuner, trial):
        if record(tuner, trial).number == 1:
            raise KeyboardInterrupt
        return trial

    with monkeypatch.context() as patch:
        patch.setattr(Tuner, "_recorded", interrupting)
        assert "interrupted" in tune(workspace, status=130)
    assert not (workspace.folder / "xev.tuned.toml").exists()
    said = tune(workspace)
    assert "going on after trial 2" in said
    assert "trial 2 (" not in said
    assert sorted(trial.seconds for trial in result().trials) == [60, 70, 80, 90]
    assert "trial 1 (as committed): 60 s" in tune(workspace, "--fresh", "--trials", 1)


def test_the_budget_stops_even_the_original(workspace):
    pretending(workspace, "save(tune(1, 2))", run="sleep 1000")
    assert "the budget ends before the original has run" in tune(workspace, "--budget", 2, status=1)


def test_choices_survive_edits_elsewhere_but_not_of_the_target(workspace):
    pretending(workspace, "save(tune(10, 50))")
    workspace.write("xev.tuned.toml", "version = 1\n# Mine.\n[system.other]\nsite = []\n")
    tune(workspace)
    assert "# Mine.\n[system.other]" in workspace.read("xev.tuned.toml")
    source = workspace.read("src/main.c")
    edited = source.replace("int main", "int other;\n\nint renamed").replace("sum += 1;", "sum+=1; /* one */")
    workspace.write(
        "src/main.c", edited.replace("#pragma", "#pragma xev save(tune(10, 50))\nsum++;\n#pragma")
    )
    text, warnings = generated(workspace)
    assert text.index("cost -= 10;") < text.index("cost -= 50;")
    assert not warnings
    workspace.write("src/main.c", source.replace("sum += 1;", "sum += 2;"))
    text, warnings = generated(workspace)
    assert "cost -= 10;" in text
    assert "has changed since it was tuned" in warnings


FORTRAN = """
program p
  integer :: i, j, a(9, 9)
  !$xev nest
  do j = 1, 9
    do i = 1, 9
      a(i, j) = i * j
    end do
  end do
  print *, a
end program
"""


def test_a_tag_may_tune_several_steps_and_the_wrapper_uses_the_result(workspace):
    workspace.write("src/main.f90", FORTRAN)
    tags = 'nest = ["loop unroll_jam(tune(1,2)) at(j)", "loop unroll(tune(1,3)) at(i)"]'
    run = "./app; echo took $((100 - $(grep -c '= .*\\*' main.f90) * 5))"
    configure(workspace, tags, build="gfortran main.f90 -o app", run=run, time=r"took (\d+)")
    tune(workspace)
    assert stored(workspace)[0]["choices"] == {"factor": 2, "factor #2": 3}
    wrapped = [
        "env",
        "XEV_SYSTEM=s",
        "xevfc",
        "gfortran",
        "-cpp",
        "-c",
        "-fdump-tree-original=dump",
        "src/main.f90",
    ]
    subprocess.run(wrapped, check=True)
    assert "j + 1" in workspace.read("dump")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "reads version 1, not 2"),
        ("version = ", "bad TOML"),
        ("version = 1\nsystem = 3", "must be [[system.s.site]] tables"),
        ("version = 1\n[[system.s.site]]\nfile = 1", "'file' is missing or of a wrong type"),
    ],
)
def test_a_damaged_file_is_an_error(workspace, text, message):
    pretending(workspace, "save(tune(1, 2))")
    workspace.write("xev.tuned.toml", text)
    assert message in workspace.failure("dst", "--system", "s")


@pytest.mark.parametrize(
    ("directive", "keys", "message"),
    [
        ("save(1)", {}, "has nothing to tune"),
        ("save(tune(1, x))", {}, "its saving must be an integer, not x"),
        ("save(tune(1, 2))", {"time": "(never)"}, "prints no time that fits"),
    ],
)
def test_what_cannot_be_tuned_is_said(workspace, directive, keys, message):
    pretending(workspace, directive, **keys)
    assert message in tune(workspace, status=1)


def test_significance():
    noisy = [1.0, 1.2, 0.9, 1.1, 1.05, 0.95, 1.15]
    assert is_faster([0.5], [1.0])
    assert not is_faster([0.9], [1.0])
    assert not is_faster([0.95 * time for time in noisy], noisy)
    assert is_faster([0.8 * time for time in noisy], noisy)
    assert not is_faster([0.99] * 9, [1.0] * 9)


def test_optunas_model_proposes_among_the_options_of_the_best(workspace):
    folder = workspace.folder / "odd %41 name?"
    study = Study(default_storage(folder), "s", "print")
    for number, size in enumerate([1, 2, 4, 8] * 3):
        answers = [Answers({"size": Choice((1, 2, 4, 8), size), "on": Choice((True, False), number < 8)})]
        study.add(Trial(number, answers, str(number), Status.MEASURED, 1 + abs(size - 4)))
    assert (folder / ".xev/tune.db").is_file()
    assert Study(default_storage(folder), "s", "print").trials == study.trials
    moves = Counter(move for seed in range(8) for move in study.suggestion(study.trials[0].answers, seed))
    assert max((move for move in moves if move.name == "size"), key=moves.get) == Move(0, "size", 4)
