"""Tries one fault on the cases that set it off, until one fails because of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from fencepost.launch import Case
from fencepost.mutation.layer import Fault, Rig, Trial
from fencepost.running.outcomes import Outcome

# A race of the stack's own might pass once by luck.
_CONTROL_REPEATS = 10


@dataclass(frozen=True)
class Catch:
    case: Case
    outcome: Outcome


def hunt(rig: Rig, fault: Fault, plan: Sequence[Case]) -> Catch | None:
    while plan:
        trial = rig.inject(fault, plan)
        failed = _first_failure(trial)
        if not failed:
            plan = [case for case in plan if case not in trial.outcomes]
            continue
        place = plan.index(failed)
        lead_up, plan = plan[: place + 1], plan[place + 1 :]
        has_acted = not trial.fired[fault.id].keys().isdisjoint(lead_up)
        repeated = [*lead_up, *[failed] * _CONTROL_REPEATS]
        if has_acted and not _first_failure(rig.control(fault, repeated)):
            return Catch(failed, trial.outcomes[failed])
    return None


def _first_failure(trial: Trial) -> Case | None:
    return next((case for case, outcome in trial.outcomes.items() if outcome.is_failure), None)
