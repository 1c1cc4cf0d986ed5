"""The report's plots, as SVG. No text of the user's goes into them."""

from io import BytesIO
from itertools import accumulate
from math import inf

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from xevolver.project.tune.results import Result

_WINNER, _OTHER, _ORIGINAL, _FAILED = "#0b7a5b", "#5b7fb5", "#666666", "#c2410c"
_WIDTH = 9.0
_LOG_RANGE = 4
"""Times that differ by a larger factor get a logarithmic axis."""


def _axes(height: float) -> Axes:
    axes = Figure(figsize=(_WIDTH, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _logarithmic(axis: Axis) -> None:
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def _svg(axes: Axes) -> bytes:
    assert isinstance(axes.figure, Figure)
    drawn = BytesIO()
    axes.figure.savefig(drawn, format="svg", metadata={"Date": None})
    return drawn.getvalue()


def search(result: Result) -> bytes:
    """Each trial's time, and the best verified one so far."""
    axes, original = _axes(3.4), result.finalists[0].seconds
    timed = {trial.number + 1: trial.seconds for trial in result.trials if trial.seconds}
    times = [original, *timed.values()]
    axes.axhline(original, color=_ORIGINAL, linestyle="--", linewidth=1, label="original")
    if timed:
        axes.plot(list(timed), list(timed.values()), "o", color=_OTHER, markersize=4, label="trial")
        verified = (trial.seconds if trial.is_verified and trial.seconds else inf for trial in result.trials)
        best = list(accumulate(verified, min))
        axes.step(range(1, len(best) + 1), best, where="post", color=_WINNER, label="best so far")
    if failed := [trial.number + 1 for trial in result.trials if not trial.seconds]:
        top = axes.get_xaxis_transform()
        axes.plot(
            failed, [1] * len(failed), "x", color=_FAILED, transform=top, clip_on=False, label="no time"
        )
    if result.winner.trial is not None:
        won = result.winner.trial + 1
        axes.plot(won, timed[won], "*", color=_WINNER, markersize=13, label="winner")
    if max(times) > _LOG_RANGE * min(times):
        axes.set_yscale("log")
        _logarithmic(axes.yaxis)
    else:
        axes.set_ylim(0, 1.1 * max(times))
    axes.set(xlabel="trial", ylabel="seconds", xlim=(0.5, max(len(result.trials), 1) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(axes)


def spread(result: Result) -> bytes:
    """The finalists' samples, over boxes of their quartiles."""
    finalists = [finalist for finalist in result.finalists if finalist.samples]
    axes = _axes(0.9 + 0.45 * len(finalists))
    axes.boxplot(
        [finalist.samples for finalist in finalists],
        orientation="horizontal",
        tick_labels=list(map(str, finalists)),
        whis=(0, 100),
        widths=0.6,
        medianprops={"color": "black"},
    )
    for row, finalist in enumerate(finalists, 1):
        colour = _WINNER if finalist == result.winner else _ORIGINAL if finalist.trial is None else _OTHER
        axes.plot(finalist.samples, [row] * len(finalist.samples), "o", color=colour, alpha=0.6, markersize=5)
    times = [seconds for finalist in finalists for seconds in finalist.samples]
    if max(times) > _LOG_RANGE * min(times):
        axes.set_xscale("log")
        _logarithmic(axes.xaxis)
    axes.invert_yaxis()
    axes.set_xlabel("seconds")
    return _svg(axes)
