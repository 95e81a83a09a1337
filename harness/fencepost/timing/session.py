"""`fencepost bench`, from the chosen stacks to the files in a run's folder."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fencepost import results, terminal
from fencepost.errors import FencepostError, NothingSelected
from fencepost.known_issues import Issue
from fencepost.processes import cores
from fencepost.results import Run
from fencepost.stacks import Stack
from fencepost.timing.lane import Lane
from fencepost.timing.points import Point, compile_selector
from fencepost.timing.rounds import Rounds
from fencepost.timing.samples import Samples
from fencepost.timing.store import Untimed, write_timings


@dataclass(frozen=True)
class Request:
    stacks: Sequence[Stack]
    np: Sequence[int]
    out: Path
    issues: Sequence[Issue] = ()
    replay_options: Sequence[str] = ()
    expression: str | None = None
    full: bool = False
    launches: int | None = None
    oversubscribe: bool = False
    seed: int = 1
    timeout: float = 10


def time_stacks(request: Request) -> list[str]:
    """Leaves what has been measured in the folder, and returns what kept it from doing more."""
    run = _open_run(request)
    errors: dict[str, str] = {}
    rounds = Rounds(_plan(request, errors), request.seed, request.launches, errors)
    names = ", ".join(dict.fromkeys(lane.stack.name for lane in rounds.lanes))
    terminal.say(f"Timing {names}, np={','.join(map(str, request.np))}")
    problems = []
    try:
        with terminal.progress_bar(rounds.most) as show:
            for done, _ in enumerate(rounds.run(), 1):
                show(done, "rounds of launches")
    except KeyboardInterrupt:
        problems.append("the timing was interrupted")
    problems += [f"{name} couldn't be timed: {error.rstrip('.')}" for name, error in errors.items()]
    run.incomplete = run.incomplete or "; ".join(problems) or None
    _save(request, run, rounds)
    return problems


def _open_run(request: Request) -> Run:
    """Timings are added to a folder that `run` has written."""
    if (request.out / results.RESULTS_FILE).exists():
        return results.read_run(request.out)
    run = results.new_run(cores())
    run.seed, run.np = request.seed, list(request.np)
    return run


def _plan(request: Request, errors: dict[str, str]) -> list[Lane]:
    selects = compile_selector(request.expression)
    lanes, only_in_full = [], 0
    for stack in request.stacks:
        for np in request.np:
            lane = Lane(stack, np, request.out, request.timeout)
            try:
                points = [point for point in lane.survey() if selects(stack.name, point)]
            except FencepostError as error:
                errors[stack.name] = str(error)
                break
            if lane.oversubscribed and not (request.oversubscribe or stack.is_reference):
                raise FencepostError(
                    f"{np} ranks of {stack.name} would share processors, which makes timings "
                    "meaningless: give a smaller --np, or --oversubscribe to time them anyway."
                )
            lane.samples = {p.number: Samples(p) for p in points if p.standard or request.full}
            only_in_full += len(points)
            lanes.append(lane)
    if any(lane.samples for lane in lanes):
        return lanes
    if errors:
        raise FencepostError(" ".join(f"{name}: {error}" for name, error in errors.items()))
    hint = " among the default ones: add --full" if only_in_full else ""
    raise NothingSelected(f"-k '{request.expression}' selects no benchmark{hint}.")


def _save(request: Request, run: Run, rounds: Rounds) -> None:
    timings = [
        samples.timing(lane.stack.name, lane.np, lane.oversubscribed)
        for lane in rounds.lanes
        for samples in lane.samples.values()
        if samples.records
    ]
    untimed = [
        Untimed(
            stack=lane.stack.name,
            np=lane.np,
            bench=point.bench,
            bytes=point.bytes,
            params=point.params,
            verdict=verdict,
            message=message,
            known=_known_as(request, lane, point, verdict),
            replay=_replay(request, lane, point),
        )
        for lane in rounds.lanes
        for point, verdict, message in lane.failures
    ]
    write_timings(
        request.out,
        sorted(timings, key=lambda timing: timing.key),
        sorted(untimed, key=lambda line: line.key),
    )
    for stack in request.stacks:
        if not (info := run.stack(stack.name)):
            run.stacks.append(info := stack.info())
        hosts = (host for lane in rounds.lanes if lane.stack is stack for host in lane.hosts)
        info.hosts = sorted({*info.hosts, *hosts})
    run.finished = results.now()
    results.write_run(request.out, run)


def _known_as(request: Request, lane: Lane, point: Point, verdict: str) -> str | None:
    params = {name: [value] for name, value in point.params.items()} | {"bytes": [point.bytes]}
    covering = (
        issue.id
        for issue in request.issues
        if issue.applies_to(lane.stack)
        and issue.fails_by(verdict)
        and issue.covers_test(point.bench)
        and issue.covers_case(params)
    )
    return next(covering, None)


def _replay(request: Request, lane: Lane, point: Point) -> str:
    words = ["fencepost", "bench", *request.replay_options]
    words += ["--stack", lane.stack.name, "--np", str(lane.np)]
    words += ["--oversubscribe"] if request.oversubscribe else []
    words += [] if point.standard else ["--full"]
    return shlex.join([*words, "-k", " and ".join(point.terms)])
