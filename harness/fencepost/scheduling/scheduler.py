"""Runs jobs side by side where there is room."""

import shutil
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import islice
from pathlib import Path

from fencepost.errors import FencepostError
from fencepost.expectations import Expected, Oracle
from fencepost.known_issues import Issue
from fencepost.launch import Case
from fencepost.placement import Placement
from fencepost.processes import cores
from fencepost.results import Result
from fencepost.running.batch import Batch, StackState
from fencepost.running.findings import results_of
from fencepost.running.request import Check, Request
from fencepost.scheduling.jobs import Job
from fencepost.stacks import Stack
from fencepost.sweeping.rounds import Round, RoundRunner
from fencepost.tracing.folder import set_aside


class Scheduler:
    def __init__(
        self,
        request: Request,
        oracle: Oracle,
        issues: Sequence[Issue],
        folder: Path,
        on_progress: Callable[[Sequence[Job]], None],
        on_done: Callable[[Job], None],
    ) -> None:
        self.stop_reason: str | None = None
        self._request = request
        self._oracle = oracle
        self._issues = issues
        self._folder = folder
        self._on_progress = on_progress
        self._on_done = on_done
        self._states: dict[str, StackState] = {}
        self._waiting: deque[Job] = deque()
        self._running: dict[Future[None], Job] = {}
        self._free_hosts = deque(request.cluster.hosts)
        # Jobs that only confirm known issues need no core, and mustn't take every place.
        self._most_jobs = 2 * cores() + len(request.cluster.hosts)
        self._pool = ThreadPoolExecutor(self._most_jobs)
        self._started = 0

    def add(self, jobs: Sequence[Job]) -> None:
        self._waiting += jobs
        for job in jobs:
            if job.stack.name in self._states:
                continue
            applying = [issue for issue in self._issues if issue.applies_to(job.stack)]
            left_out = {i.id for i in applying if i.ends_launch and self._request.is_in_a_hurry}
            self._states[job.stack.name] = StackState(applying, left_out)

    def stop(self, reason: str) -> None:
        """Ends the launches under way. Their finished cases count, and the rest are `not_run`."""
        self.stop_reason = self.stop_reason or reason

    def wait_for(self, job: Job) -> None:
        while job in self._waiting or job in self._running.values():
            self._step()

    def finish(self) -> None:
        while self._waiting or self._running:
            self._step()

    def close(self) -> None:
        self.stop("the run was given up")
        self._pool.shutdown()

    def _step(self) -> None:
        # Against the clock, a less valuable job mustn't take the room that a better one waits for.
        looked_at = None if self._request.max_minutes is None else 1
        while job := next(filter(self._fits, islice(self._waiting, looked_at)), None):
            self._start(job)
        done, _ = wait(self._running, timeout=0.1, return_when=FIRST_COMPLETED)
        for future in done:
            job = self._running.pop(future)
            self._free_hosts += job.hosts
            future.result()
            self._on_done(job)
        self._on_progress(list(self._running.values()))

    def _hosts_needed(self, job: Job) -> int:
        if job.stack.is_reference or not self._request.cluster.hosts:
            return 0
        return Placement(ppn=job.checks[0].ppn).host_count(job.np)

    def _fits(self, job: Job) -> bool:
        if needed := self._hosts_needed(job):
            return needed <= len(self._free_hosts)
        if len(self._running) >= self._most_jobs:
            return False
        busy = sum(running.cores_needed for running in self._running.values())
        return busy + job.cores_needed <= cores()

    def _start(self, job: Job) -> None:
        self._waiting.remove(job)
        job.hosts = tuple(self._free_hosts.popleft() for _ in range(self._hosts_needed(job)))
        self._started += 1
        self._running[self._pool.submit(self._work, job, self._folder / str(self._started))] = job

    def _work(self, job: Job, folder: Path) -> None:
        began = time.monotonic()
        try:
            if job.stack.error:
                job.leave_out("error", job.stack.error)
            elif self.stop_reason:
                job.leave_out("not_run", self.stop_reason)
            else:
                self._check(job, folder)
        except (FencepostError, OSError) as error:
            job.leave_out("error", str(error))
        finally:
            job.batch = None
            set_aside(folder, self._folder.parent, job.stack.name, job.np)
            if not self._request.keep_launches:
                shutil.rmtree(folder, ignore_errors=True)
        cases = sum(len(check.cases) for check in job.results)
        seconds_per_case = (time.monotonic() - began) / max(cases, 1)
        for check, (first, *_) in job.results.items():
            first.seconds = round(seconds_per_case * len(check.cases), 4)

    def _check(self, job: Job, folder: Path) -> None:
        request = self._request

        def should_stop(finished_cases: int) -> bool:
            job.finished_cases = max(job.finished_cases, finished_cases)
            return self.stop_reason is not None

        cases = {check.test.test: check.cases for check in job.checks}
        expected = self._oracle.record(
            job.np,
            request.seed,
            request.selection,
            cases,
            lambda _: should_stop(0),
            job.cores_needed,
        )
        if job.round:
            self._sweep(job, job.round, expected, folder, should_stop)
            return
        job.batch = batch = Batch(
            request,
            self._placed(job),
            job.np,
            state=self._states[job.stack.name],
            expected=expected,
            folder=folder,
            should_stop=should_stop,
        )
        valid = [check for check in job.checks if check.test.test not in expected.invalid]
        if not self.stop_reason:
            plan = [Case(check.test.test, number) for check in valid for number in check.cases]
            batch.run(plan, advisory=job.checks[0].test.advisory)
        self._conclude(job, batch, job.checks, expected)

    def _sweep(
        self,
        job: Job,
        round_: Round,
        expected: Expected,
        folder: Path,
        should_stop: Callable[[int], bool],
    ) -> None:
        if self.stop_reason:
            job.leave_out("not_run", self.stop_reason)
            return
        for check in job.checks:
            if reason := expected.invalid.get(check.test.test):
                job.results[check] = [self._rejected(check, reason)]
        runner = RoundRunner(
            round_,
            self._request,
            self._placed(job),
            job.checks,
            issues=self._issues,
            expected=expected,
            folder=folder,
            should_stop=should_stop,
        )
        for batch, checks in runner.run():
            self._conclude(job, batch, checks, expected)

    def _conclude(
        self, job: Job, batch: Batch, checks: Sequence[Check], expected: Expected
    ) -> None:
        request = self._request
        if not job.stack.is_reference and not job.checks[0].test.advisory:
            blamed = batch.new_failures()
            expected.invalid.update(self._oracle.objections(job.np, request.seed, expected, blamed))
        valid = [check for check in checks if check.test.test not in expected.invalid]
        found = results_of(batch, valid, request, self._oracle, self.stop_reason)
        job.results |= {
            check: found.get(check) or [self._rejected(check, expected.invalid[check.test.test])]
            for check in checks
        }
        job.count_issues(batch)

    def _placed(self, job: Job) -> Stack:
        if job.stack.is_reference:
            # Expectations are recorded under schedule 0 and the unified model.
            schedule = (self._request.seed + job.np - 1) % 2**31
            model = "separate" if schedule % 2 else "unified"
            return replace(job.stack, launcher=("--schedule", str(schedule), "--model", model))
        return replace(job.stack, placement=Placement(job.hosts, job.checks[0].ppn))

    @staticmethod
    def _rejected(check: Check, reason: str) -> Result:
        return check.left_out("invalid", f"the reference rejects {reason}")
