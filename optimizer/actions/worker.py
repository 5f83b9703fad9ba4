"""A worker's run at a job. It holds a short lease, and every write of its is void once that has passed to another."""

import logging
import threading
import time
from collections import Counter
from typing import Any

from django.db import DatabaseError, transaction
from django.db.models import F
from django.utils import timezone

from decisions.actions.deciding import to_hold_reason
from decisions.compiled import version_model
from dmn import jsontext
from optimizer import solving
from optimizer.actions import ending
from optimizer.kinds import KINDS
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.validation import InvalidInput
from optimizer.models import Answer, Job, Statement, Status
from optimizer.rule_constraints import PairEvaluator

MAX_RUNS = 3
MAX_POINTS = 200
_RENEW_SECONDS = 1
_POLL_SECONDS = 0.15

logger = logging.getLogger(__name__)
# Set when the worker is asked to stop. Its jobs then go back to the queue.
stopping = threading.Event()


class Interrupted(Exception):
    """The job was cancelled or taken over, or this worker is stopping."""


def work() -> None:
    """Run jobs until none waits."""
    while not stopping.is_set() and (job := claim()):
        Run(job).execute()


def claim() -> Job | None:
    """The oldest job of the callers who have the fewest running, so that one caller's backlog starves nobody."""
    while waiting := list(Job.objects.due().values_list("pk", "requester")):
        running = Counter(Job.objects.filter(status=Status.RUNNING).values_list("requester", flat=True))
        id, _ = min(waiting, key=lambda row: (running[row[1]], row[0]))
        counts = {"claims": F("claims") + 1, "runs": F("runs") + 1}
        if claimed := Job.objects.claim([id], status=Status.RUNNING, started_at=timezone.now(), **counts):
            return claimed[0]
    return None


class Run:
    def __init__(self, job: Job) -> None:
        self._job, self._kind = job, KINDS[job.kind]
        self._leased = Job.objects.still_held(job).filter(status=Status.RUNNING)
        self._polled = self._renewed = time.monotonic()
        # A run goes on from the best plan, and the chart, of those that died before it.
        self._offset = job.progress[-1][0] if job.progress else 0

    def execute(self) -> None:
        try:
            self._finish(self._solve())
        except Interrupted:
            self._leased.release(status=Status.QUEUED, runs=F("runs") - 1)

    def _solve(self) -> solving.SolveResult:
        if self._job.runs > MAX_RUNS:
            return solving.SolveResult("failed", message=f"Its worker died {MAX_RUNS} times, so it is not run again.")
        try:
            return solving.solve(self._kind, self._problem(), on_progress=self._save, cancelled=self._heartbeat)
        except InvalidInput as invalid:
            message = " ".join(fault.detail for fault in invalid.faults[:5])
        except (Interrupted, DatabaseError):
            # While the database is away the lease runs out, and the job is run again.
            raise
        except Exception:
            logger.exception("The job %s failed", self._job.pk)
            message = "Something went wrong on our side. The server's log has the cause."
        return solving.SolveResult("failed", message=message)

    def _problem(self) -> Any:
        """Under its rule set. Whether that holds the job is on record before the solver starts."""
        job = self._job
        problem = self._kind.restore(Statement.objects.get(job=job).text)
        if job.version is None:
            return problem
        evaluator = PairEvaluator(self._kind, version_model(job.version), job.created_at)
        problem = evaluator.apply(problem, self._heartbeat)
        hold_reasons = list(dict.fromkeys([*job.held_for, *map(to_hold_reason, evaluator.holds.values())]))
        text = jsontext.write(problem).decode()
        with transaction.atomic():
            self._write(held=bool(hold_reasons), hold_reasons=hold_reasons)
            Statement.objects.filter(job=job).update(text=text)
        return problem

    def _heartbeat(self) -> bool:
        """Renews the lease. It raises where `cancelled` would be true, as there is then nothing to save."""
        now = time.monotonic()
        if now - self._polled >= _POLL_SECONDS:
            self._polled = now
            if stopping.is_set() or not self._leased.exists():
                raise Interrupted
            if now - self._renewed >= _RENEW_SECONDS:
                self._write()
        return False

    def _write(self, **changes: object) -> None:
        if not self._leased.renew(**changes):
            raise Interrupted
        self._renewed = time.monotonic()

    def _is_worse(self, objective: Number) -> bool:
        best = self._job.objective
        return best is not None and bool(objective < best if self._job.maximizes else objective > best)

    def _save(self, found: solving.SolveResult) -> None:
        job = self._job
        if found.objective is None or self._is_worse(found.objective):
            return
        plan = jsontext.write(found.plan).decode()
        job.objective = found.objective
        if len(job.progress) >= MAX_POINTS:
            job.progress = job.progress[::2]
        if not job.progress or job.progress[-1][1:] != [found.objective, found.bound]:
            job.progress.append([round(float(self._offset) + found.seconds, 3), found.objective, found.bound])
        with transaction.atomic():
            self._write(objective=job.objective, bound=found.bound, progress=job.progress)
            Answer.objects.filter(job=job).update(plan=plan)

    @transaction.atomic
    def _finish(self, result: solving.SolveResult) -> None:
        self._write(bound=result.bound, greedy=result.greedy, error=result.message)
        self._save(result)
        status = Status(result.status)
        if self._job.objective is None:
            Answer.objects.filter(job=self._job).update(conflict=result.conflict)
        elif status == Status.TIMED_OUT:
            status = Status.FEASIBLE
        ending.end(self._leased.get(), status)
