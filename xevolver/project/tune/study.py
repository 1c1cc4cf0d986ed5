"""The Optuna study, in which trials outlast the command."""

import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState, create_trial
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from xevolver.engine.choices import Choice
from xevolver.project.files import state_folder
from xevolver.project.tune.results import Answers, Move, Result, Trial
from xevolver.project.verify.workshop import Status
from xevolver.tree.diagnostics import Location, XevError

FORMAT = 1
"""Part of a study's name, so that one of another format is never read."""
_STATES = {Status.MEASURED: TrialState.COMPLETE, Status.CUT_OFF: TrialState.PRUNED}


def default_storage(folder: Path) -> str:
    path = state_folder(folder).resolve() / "tune.db"
    if str(path).isascii():
        return str(URL.create("sqlite", database=str(path)))
    return str(URL.create("sqlite", database=path.as_uri(), query={"uri": "true"}))  # It may not be UTF-8.


def _parameters(answers: Sequence[Answers]) -> dict[str, tuple[int, str, Choice]]:
    """Optuna wants one set of options to a name, and a rule may offer others after another answer."""
    return {
        f"site {site + 1}: {name} {json.dumps(choice.options)}": (site, name, choice)
        for site, own in enumerate(answers)
        for name, choice in own.asked.items()
    }


def _distributions(answers: Sequence[Answers]) -> dict[str, BaseDistribution]:
    return {name: CategoricalDistribution(c.options) for name, (*_, c) in _parameters(answers).items()}


def _frozen(trial: Trial) -> FrozenTrial:
    return create_trial(
        state=_STATES.get(trial.status, TrialState.FAIL),
        value=trial.seconds if trial.status == Status.MEASURED else None,
        params={name: choice.value for name, (*_, choice) in _parameters(trial.answers).items()},
        distributions=_distributions(trial.answers),
        user_attrs={"trial": asdict(trial)},
    )


class Study:
    def __init__(self, storage: str, system: str, fingerprint: str, is_fresh: bool = False) -> None:
        """A study goes on only with the same fingerprint: the same sources, rules and commands."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._place = Location(storage.rpartition("@")[2].removeprefix("sqlite:///"))  # Without a password.
        name = f"{system} {fingerprint} v{FORMAT}"
        with self._errors():
            opened = optuna.storages.RDBStorage(storage)
            if is_fresh:
                with suppress(KeyError):
                    optuna.delete_study(study_name=name, storage=opened)
            self._study = optuna.create_study(storage=opened, study_name=name, load_if_exists=True)
            stored = (frozen.user_attrs.get("trial") for frozen in self._study.get_trials(deepcopy=False))
            self.trials = [Trial.read(data | {"number": n}) for n, data in enumerate(filter(None, stored))]

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, ImportError, optuna.exceptions.OptunaError) as error:
            cause = f"cannot keep the study here: {str(error).splitlines()[0]}"
            raise XevError(cause, self._place, "delete a damaged file, or give another --storage") from None

    def add(self, trial: Trial) -> None:
        """Only finished trials are stored, so an interruption leaves none behind half done."""
        with self._errors():
            self._study.add_trial(_frozen(trial))
        self.trials.append(trial)

    def suggestion(self, centre: Sequence[Answers], seed: int) -> list[Move]:
        """Where Optuna's Parzen estimator departs from this variant, in the light of all trials."""
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            model = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=0))
            model.add_trials(map(_frozen, self.trials))
            values = model.ask(_distributions(centre)).params
        places = _parameters(centre)
        return [
            Move(*places[name][:2], value) for name, value in values.items() if value != places[name][2].value
        ]

    @property
    def result(self) -> Result | None:
        """That of the last command that came to an end."""
        data = self._study.user_attrs.get("result")
        return Result.read(data) if data else None

    def keep(self, result: Result) -> None:
        with self._errors():
            self._study.set_user_attr("result", asdict(result))
