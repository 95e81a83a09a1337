"""What became of single cases, and the result lines that they add up to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fencepost.known_issues import Issue, Params, Value
from fencepost.launch import Case, Launch
from fencepost.results import FAILURES, Verdict

_MOST_VALUES_SHOWN = 8
_OUTPUT_CHARACTERS = 3000


@dataclass
class Outcome:
    verdict: Verdict
    message: str = ""
    issue: Issue | None = None  # that it is known as, or was left out for
    launch: Path | None = None  # the folder with its saved observations
    output: str | None = None
    plan: Sequence[Case] = ()  # of that launch
    retries: int = 0
    recurred: int = 0
    damaged_by: str | None = None  # the earlier cases that it needs in order to fail

    @property
    def is_failure(self) -> bool:
        return self.verdict in FAILURES

    @property
    def ends_launch(self) -> bool:
        return self.verdict in ("crash", "hang")


PASSED = Outcome("pass")


def judge(launch: Launch, plan: Sequence[Case]) -> dict[Case, Outcome]:
    """The outcomes of the cases that every rank finished, and of the one that ended the launch."""
    noted: dict[Case, Outcome] = {}
    for rank, records in enumerate(launch.records):
        for record in records:
            case = Case(record.test, record.case)
            if record.event == "unsupported":
                noted.setdefault(case, Outcome("unsupported", record.message))
            elif record.event in ("wrong", "differs") and not noted.get(case, PASSED).is_failure:
                message = record.message or f"rank {rank} observed other values than the reference"
                noted[case] = Outcome("wrong", message, launch=launch.folder, plan=plan)
    judged = 0 if launch.ending == "error" else launch.judged
    outcomes = {case: noted.get(case, PASSED) for case in plan[:judged]}
    if launch.ending in ("crash", "hang") and launch.culprit is not None:
        outcomes[plan[launch.culprit]] = replace(breakdown(launch), plan=plan)
    return outcomes


def breakdown(launch: Launch, note: str = "") -> Outcome:
    output = launch.exit.output.strip()[-_OUTPUT_CHARACTERS:] or None
    verdict: Verdict = "hang" if launch.ending == "hang" else "crash"
    return Outcome(verdict, launch.reason + note, output=output)


def shared_params(failed: Sequence[Params], passed: Sequence[Params]) -> dict[str, str]:
    """What all the failed cases have in common, the parameter that fewest passes share first."""
    ranked = []
    for name in failed[0] if passed else ():
        if all(name in params for params in failed):
            text, fits = _common_values([params[name] for params in failed], passed, name)
            if text and fits < len(passed):
                ranked.append((fits, name, text))
    return {name: text for _, name, text in sorted(ranked)}


def _common_values(
    drawn: Sequence[Sequence[Value]], passed: Sequence[Params], name: str
) -> tuple[str, int]:
    """Describes a parameter's values in the failed cases, and counts the passes that fit too."""
    of_passed = [set(params.get(name, ())) for params in passed]
    if in_all := set(drawn[0]).intersection(*drawn):
        return _join(in_all, " and "), sum(in_all <= values for values in of_passed)
    in_any = set[Value]().union(*drawn)
    numbers = [value for value in in_any if isinstance(value, int)]
    if len(numbers) == len(in_any) > 3:
        span = range(min(numbers), max(numbers) + 1)
        fits = sum(any(isinstance(v, int) and v in span for v in values) for values in of_passed)
        return f"{span[0]} to {span[-1]}", fits
    text = _join(in_any, " or ") if len(in_any) <= _MOST_VALUES_SHOWN else ""
    return text, sum(not in_any.isdisjoint(values) for values in of_passed)


def _join(values: set[Value], word: str) -> str:
    return word.join(map(str, sorted(values, key=lambda value: (isinstance(value, str), value))))


def group_failures(outcomes: Mapping[Case, Outcome]) -> list[list[Case]]:
    """The failed cases, a list for each test, verdict and issue. Unknown failures come first."""
    groups = defaultdict(list)
    for case in sorted(case for case, outcome in outcomes.items() if outcome.is_failure):
        outcome = outcomes[case]
        groups[outcome.issue.id if outcome.issue else "", case.test, outcome.verdict].append(case)
    return [groups[key] for key in sorted(groups)]
