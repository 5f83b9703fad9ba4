"""Solving one problem in a child process, with a time and a memory limit. Free of Django, and loads no solver.

    outcome = solve(kind, problem, on_progress=save, cancelled=lambda: job_was_cancelled())

`solve` blocks, and calls both functions in the calling thread, so they may use the database:

- `cancelled()` is asked before anything starts, and then about five times a second, so it can serve as a heartbeat.
  Once it is true the child is killed, and the outcome is `cancelled` with the best plan so far.
- `on_progress(Progress)` gets each better plan or bound, at most five times a second. `.plan` has passed `kind.check`,
  `.objective` is the cost that the check computed, `.bound` may be None, and `.seconds` is the time since the start.

An `Outcome` has `.status` (`optimal`, `feasible`, `infeasible`, `timed_out`, `cancelled` or `failed`), `.plan`,
`.objective`, `.bound`, `.greedy` (what the greedy plan of an assignment would cost), `.conflict`, `.seconds`, and
`.message`, which says what went wrong and never quotes a plan. A routing problem that timed out may have a conflict
that is not `proved`. Whatever the two functions raise ends the child and is passed on. The child dies with its parent.
"""

from optimizer.solving.outcomes import Outcome, Progress, Status
from optimizer.solving.parent import MEMORY, solve

__all__ = ["MEMORY", "Outcome", "Progress", "Status", "solve"]
