"""Searching with CP-SAT, and finding a small conflict when there is no plan."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from ortools.sat.python import cp_model

from optimizer.kinds.common.numbers import Number, Scale
from optimizer.kinds.common.search import EXPLAINING_SECONDS, Search
from optimizer.kinds.common.wording import Conflict, Reason, conflict

_MOST_EXPLAINING_SECONDS = 30.0
_EXACT_FLOATS = 2**52

type Flag = cp_model.IntVar


class Model[A](ABC):
    """A problem as CP-SAT sees it. It is built once to optimize and, if that has no plan, again to explain."""

    subsolvers: tuple[str, ...]  # the strategies that suit the kind, best first

    def __init__(self, scale: Scale) -> None:
        self.scale = scale  # of the objective
        self.sat = cp_model.CpModel()
        self.explaining = False
        self.reasons: list[tuple[Flag, Reason]] = []

    def because(self, text: str, names: Sequence[str] = (), rules: Sequence[str] = ()) -> list[Flag]:
        """For `only_enforce_if`: nothing while optimizing, and while explaining a switch that stands for the text."""
        if not self.explaining:
            return []
        switch = self.sat.new_bool_var("")
        self.reasons.append((switch, Reason(text, names, rules)))
        return [switch]

    @abstractmethod
    def constrain(self) -> None:
        """Make the variables and the constraints."""

    @abstractmethod
    def objective(self) -> cp_model.LinearExprT:
        """The whole number to minimize."""

    @abstractmethod
    def plan(self, values: Sequence[int]) -> A:
        """From the value of each variable, by its index."""

    def bound(self, least: int) -> Number:
        """What it means for the caller's objective that the number to minimize is at least `least`."""
        return self.scale.from_int(least)

    def tune(self, parameters: Any, cores: int) -> None:
        parameters.num_workers = max(cores, 2)
        parameters.subsolvers.extend(self.subsolvers[: max(1, cores // 2)])


class _Listener[A](cp_model.CpSolverSolutionCallback):
    def __init__(self, model: Model[A], search: Search[A]) -> None:
        super().__init__()
        self._model, self._search = model, search

    def on_solution_callback(self) -> None:
        self._search.report(plan=self._model.plan(list(self.response_proto.solution)))
        self.on_bound(self.best_objective_bound)

    def on_bound(self, bound: float) -> None:
        if abs(bound) < _EXACT_FLOATS:
            self._search.report(bound=self._model.bound(math.floor(bound + 0.5)))


def optimize[A](model: Model[A], search: Search[A]) -> None:
    if not run(model, search, search.seconds_left):
        search.report(conflict=Conflict("No plan exists. The time ran out before the cause was found."))
        _explain(model, search)


def run[A](model: Model[A], search: Search[A], seconds: float) -> bool:
    """Reports plans and bounds. False if the model is proved to have no plan."""
    deadline = time.monotonic() + seconds
    model.constrain()
    objective = model.objective()
    model.sat.minimize(objective)
    solver, listener = _solver(deadline - time.monotonic()), _Listener(model, search)
    model.tune(solver.parameters, search.cores)
    solver.best_bound_callback = listener.on_bound
    status = solver.solve(model.sat, listener)
    if status == cp_model.MODEL_INVALID:
        raise ValueError(solver.solution_info())
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        search.report(plan=model.plan(list(solver.response_proto.solution)))
        # CP-SAT has been seen to say OPTIMAL when it was only stopped.
        if status == cp_model.OPTIMAL and solver.best_objective_bound == solver.objective_value:
            search.report(bound=model.bound(solver.value(objective)))
        else:
            listener.on_bound(solver.best_objective_bound)
    return status != cp_model.INFEASIBLE


def _solver(seconds: float) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(seconds, 0.001)
    solver.parameters.absolute_gap_limit = 0
    solver.parameters.catch_sigint_signal = False
    return solver


def _explain[A](model: Model[A], search: Search[A]) -> None:
    """Drop reasons, in ever smaller groups, for as long as the rest is still proved to leave no plan."""
    deadline = time.monotonic() + min(max(search.seconds_left, EXPLAINING_SECONDS), _MOST_EXPLAINING_SECONDS)
    model.sat, model.explaining = cp_model.CpModel(), True
    model.constrain()
    kept = _core(model, (deadline - time.monotonic()) / 4)
    size = len(kept)
    while size > 1 and time.monotonic() < deadline:
        size, at = (min(size, len(kept)) + 1) // 2, 0
        while at < len(kept) and (left := deadline - time.monotonic()) > 0:
            rest = kept[:at] + kept[at + size :]
            if _impossible(model, rest, left / 6):
                kept = rest
            else:
                at += size
        search.report(conflict=conflict([reason for _, reason in kept]))
    search.report(conflict=conflict([reason for _, reason in kept]))


def _core(model: Model[Any], seconds: float) -> list[tuple[Flag, Reason]]:
    """The reasons that CP-SAT used in its own proof, or all of them if it finds none in time."""
    trial, solver = model.sat.clone(), _solver(seconds)
    trial.add_assumptions([switch for switch, _ in model.reasons])
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2  # Conflicts that come from counting need the linear relaxation.
    if solver.solve(trial) != cp_model.INFEASIBLE:
        return model.reasons
    used = set(solver.sufficient_assumptions_for_infeasibility())
    return [entry for entry in model.reasons if entry[0].index in used] or model.reasons


def _impossible(model: Model[Any], kept: list[tuple[Flag, Reason]], seconds: float) -> bool:
    """The switches are fixed, not assumed, which lets presolve remove what is switched off."""
    trial, solver = model.sat.clone(), _solver(seconds)
    on = {switch.index for switch, _ in kept}
    trial.add_bool_and([switch if switch.index in on else ~switch for switch, _ in model.reasons])
    solver.parameters.num_workers = 2
    solver.parameters.subsolvers.extend(["max_lp", "no_lp"])
    solver.parameters.num_full_subsolvers = 2
    return solver.solve(trial) == cp_model.INFEASIBLE
