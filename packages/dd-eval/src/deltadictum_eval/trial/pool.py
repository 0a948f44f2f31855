"""Running paid jobs several at once, under a cost ceiling, and waiting out usage limits."""

import secrets
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from math import inf
from typing import Literal

from attrs import Factory, define, frozen

from deltadictum_core.api import output
from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.system import DDError
from deltadictum_eval.trial.claude import HarnessError, OverBudget, UsageLimit
from deltadictum_eval.trial.records import FailedAttempt, Judgment, Row
from deltadictum_eval.trial.results import Results


@define
class Budget:
    """Each session is given an allowance, and together these never pass the ceiling.

    Claude Code compares its spending with the allowance after each reply, so a session can
    overshoot by one reply.
    """

    ceiling: float = inf
    spent: float = 0
    highest_cost: float = 0
    reserved: float = 0

    def allowance(self, free_slots: int) -> float | None:
        """Set money aside for one more session; None if what is left would not see it through."""
        if self.ceiling == inf:
            return inf
        free = round(self.ceiling - self.spent - self.reserved, 9)
        if free <= 0 or free < self.highest_cost:
            return None
        # Until one session has shown what they cost, it is given everything, and so runs alone.
        share = (
            min(free, max(2 * self.highest_cost, free / free_slots)) if self.highest_cost else free
        )
        self.reserved += share
        return share

    def settle(self, allowance: float, cost: float) -> None:
        self.reserved -= 0 if allowance == inf else allowance
        self.charge(cost)

    def charge(self, cost: float) -> None:
        self.spent += cost
        self.highest_cost = max(self.highest_cost, cost)


_ATTEMPTS = 2
_FAILED_JOBS_IN_A_ROW = 3


@frozen
class PaidJob:
    """`attempt` is given the dollars that it may spend."""

    name: str
    results: Results
    attempt: Callable[[float], Row | Judgment]


@frozen
class Progress:
    """`done` and `spent` include earlier sittings. `obstacle` says why any job is left."""

    done: int
    total: int
    spent: float
    obstacle: str

    def require_all(self, remedy: str) -> None:
        if self.obstacle:
            raise DDError(
                f"Stopped with {self.done} of {self.total} done. {self.obstacle} {remedy}."
            )


@define
class Pool:
    """Runs jobs in threads. Only the calling thread writes a record, once its job has finished."""

    stage: Literal["run", "judge"]
    concurrency: int
    budget: Budget
    stop: threading.Event
    _finished: int = 0
    _out_of_money: bool = False
    _last_error: str = ""
    _waiting: deque[PaidJob] = Factory(deque)
    _running: dict[Future[Row | Judgment], tuple[PaidJob, float]] = Factory(dict)
    _failures: Counter[str] = Factory(Counter)
    _failed_in_a_row: int = 0
    _paused_until: float = 0

    def work(self, jobs: Sequence[PaidJob], total: int) -> Progress:
        self._waiting.extend(jobs)
        bar = output.progress(self.stage.capitalize(), len(jobs))
        with ThreadPoolExecutor(self.concurrency) as threads, bar as step:
            try:
                while self._running or self._can_go_on():
                    self._start_jobs(threads)
                    if not self._running and not self._out_of_money:
                        time.sleep(max(0, min(self._paused_until - time.time(), 30)))
                    for future in wait(self._running, 30, FIRST_COMPLETED).done:
                        if self._collect(future):
                            step()
            finally:
                self.stop.set()
        left = len(jobs) - self._finished
        return Progress(total - left, total, self.budget.spent, self._obstacle() if left else "")

    def _obstacle(self) -> str:
        if self._out_of_money:
            spent, ceiling = self.budget.spent, self.budget.ceiling
            return f"${spent:.2f} of ${ceiling:.2f} is spent: raise --max-cost and"
        return f"The last error (see errors.jsonl) was: {self._last_error}. Put that right and"

    def _can_go_on(self) -> bool:
        broken = self._failed_in_a_row >= _FAILED_JOBS_IN_A_ROW
        return bool(self._waiting) and not (broken or self._out_of_money)

    def _start_jobs(self, threads: ThreadPoolExecutor) -> None:
        while self._can_go_on() and time.time() >= self._paused_until:
            free_slots = self.concurrency - len(self._running)
            allowance = self.budget.allowance(free_slots) if free_slots else None
            if allowance is None:
                self._out_of_money = not self._running
                return
            job = self._waiting.popleft()
            self._running[threads.submit(job.attempt, allowance)] = job, allowance

    def _collect(self, future: Future[Row | Judgment]) -> bool:
        job, allowance = self._running.pop(future)
        try:
            record = future.result()
        except HarnessError as error:
            self.budget.settle(allowance, self._log(job, error))
            self._plan_retry(job, error)
            return False
        job.results.append(record)
        self.budget.settle(
            allowance, self.budget.highest_cost if record.cost is None else record.cost
        )
        self._finished += 1
        self._failed_in_a_row = 0
        return True

    def _log(self, job: PaidJob, error: HarnessError) -> float:
        """Keep the evidence, and say what the attempt cost."""
        cost = 0.0
        if session := error.session:
            cost = session.stream.cost or (
                self.budget.highest_cost if session.stream.replies else 0
            )
            log = job.results.error_file(f"{job.name}-{secrets.token_hex(3)}")
            replace_text(log, session.output + session.stderr)
        job.results.append(FailedAttempt(self.stage, job.name, str(error), cost))
        return cost

    def _plan_retry(self, job: PaidJob, error: HarnessError) -> None:
        if isinstance(error, UsageLimit):
            self._paused_until = max(self._paused_until, error.until)
            clock = time.strftime("%a %H:%M:%S", time.localtime(self._paused_until))
            output.warn(f"{error} - waiting until {clock}.")
        elif isinstance(error, OverBudget):
            self.budget.highest_cost *= 2  # It would have cost more than it was allowed.
        else:
            self._last_error = str(error).rstrip(".")
            self._failures[job.name] += 1
            output.warn(f"{job.name}: {error}")
            if self._failures[job.name] >= _ATTEMPTS:
                self._failed_in_a_row += 1
                return
        self._waiting.appendleft(job)


def budget_after(
    ceiling: float | None, records: Sequence[Row | Judgment | FailedAttempt]
) -> Budget:
    """The ceiling covers what earlier sittings spent, too."""
    budget = Budget() if ceiling is None else Budget(ceiling)
    for record in records:
        budget.charge(budget.highest_cost if record.cost is None else record.cost)
    return budget
