"""Which injected faults the fuzzer finds, and which of them get a reproducer.

    python benchmarks/faults_explained.py fuzz STACK DIR RANKS PROGRAMS
    python benchmarks/faults_explained.py reproduce STACK DIR MUTATION_DIR [FAULT...]

`fuzz` is `fencepost mutate` with random programs in place of the suites. `reproduce` does what
`run` does with the test that saw each wrong value in MUTATION_DIR, and then runs the reproducer
without the fault. Both carry on from what DIR holds.
"""

import random
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from fencepost.builds import toolchain_of
from fencepost.config import load_config
from fencepost.expectations import Oracle
from fencepost.known_issues import FUZZ_TEST, load_issues
from fencepost.launch import Case
from fencepost.launchers import launch_command
from fencepost.mutation.campaign import Fate
from fencepost.mutation.hunt import hunt
from fencepost.mutation.layer import Rig, list_faults, with_faults
from fencepost.mutation.survey import take_survey, usable_cases
from fencepost.processes import run_for
from fencepost.reproducing.after_run import find_causes
from fencepost.reproducing.findings import Finding
from fencepost.running.batch import Batch, StackState
from fencepost.running.findings import results_of
from fencepost.running.request import Check, Request
from fencepost.stacks import Stack, select_stacks


class Ledger:
    """An outcome for each fault, kept in a file so that a measurement can be carried on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.touch()
        self.outcomes = dict(line.split("  ", 1) for line in path.read_text().splitlines())

    def note(self, fault: str, outcome: str) -> None:
        self.outcomes[fault] = outcome
        with self._path.open("a") as file:
            print(f"{fault}  {outcome}", file=file)
        print(f"{fault}  {outcome}", flush=True)


def fuzz(stack: Stack, out: Path, np: int, programs: int) -> None:
    """Tries the faults that no earlier call has caught."""
    ledger, numbers = Ledger(out / "fuzzed.txt"), range(programs)
    expected = Oracle().record(np, 1, f"{programs} programs", {FUZZ_TEST: numbers})
    issues = [issue for issue in load_issues() if issue.applies_to(stack)]
    rig = Rig(stack, np, 1, expected.folder, 3, out, lambda: False)
    plan = list(usable_cases(FUZZ_TEST, numbers, np, expected, issues))
    survey, faults = take_survey(rig, plan), list_faults(stack, out)
    print(f"without a fault, {survey.passed} of {len(plan)} programs pass", flush=True)
    for fault in faults:
        if fault.id in ledger.outcomes:
            continue
        if catch := hunt(rig, fault, sorted(survey.triggers.get(fault.id, {}))):
            ledger.note(fault.id, f"{catch.outcome.verdict}, np={np}, program {catch.case.number}")
    print(f"{len(ledger.outcomes)} of {len(faults)} found")


def investigate(stack: Stack, fate: Fate, oracle: Oracle, out: Path) -> list[Finding]:
    assert fate.case and fate.np
    request = Request(np=[fate.np], profile="standard", seed=1, timeout=3, repro_seconds=120)
    faulty = with_faults(stack, FENCEPOST_FAULT=fate.fault)
    test = next(test for test in oracle.tests() if fate.case.startswith(f"{test.test}:"))
    check = Check(faulty, fate.np, None, test, request.cases_of(test))
    issues = [issue for issue in load_issues() if issue.applies_to(stack)]
    expected = oracle.record(fate.np, 1, request.selection, {test.test: check.cases})
    with TemporaryDirectory() as scratch:
        batch = Batch(
            request,
            faulty,
            fate.np,
            state=StackState(issues),
            expected=expected,
            folder=Path(scratch),
            should_stop=lambda _: False,
        )
        cases = [Case(test.test, number) for number in check.cases]
        batch.run([case for case in cases if not batch.issues_of(case)], advisory=False)
        lines = results_of(batch, [check], request, oracle, None)[check]
    lines = [line for line in lines if line.verdict == fate.failure]
    return find_causes(
        lines,
        request,
        stacks=[faulty],
        oracle=oracle,
        issues=issues,
        out=out,
        is_cancelled=lambda: False,
    )


def passes(stack: Stack, source: Path, np: int) -> bool:
    with TemporaryDirectory() as scratch:
        toolchain_of(stack).compile(source, Path(scratch, "program"))
        command = launch_command(stack, np, [Path(scratch, "program")])
        ended = run_for(command.argv, command.env, 60)
    return ended.status == 0 and "PASS" in ended.output


def reproduce(stack: Stack, out: Path, caught_in: Path, wanted: list[str]) -> None:
    oracle = Oracle()
    fates = msgspec.json.Decoder(Fate).decode_lines((caught_in / "mutation.jsonl").read_bytes())
    fates = [f for f in fates if f.failure == "wrong" and f.fault.startswith(tuple(wanted or [""]))]
    random.Random(1).shuffle(fates)  # so that the first few are a fair sample
    ledger = Ledger(out / "reproduced.txt")
    for fate in (fate for fate in fates if fate.fault not in ledger.outcomes):
        folder = out / fate.fault.replace("/", ".")
        folder.mkdir(exist_ok=True)
        outcome = "it didn't fail again"
        for finding in investigate(stack, fate, oracle, folder):
            outcome = finding.account.splitlines()[-1]
            if finding.repro:
                is_specific = passes(stack, folder / finding.repro, int(finding.account.split()[0]))
                outcome = f"{finding.length} lines" if is_specific else "fails without the fault"
        ledger.note(fate.fault, outcome)
    lengths = [int(text.split()[0]) for text in ledger.outcomes.values() if text[0].isdigit()]
    print(f"{len(lengths)} of {len(ledger.outcomes)}; median {statistics.median(lengths)} lines")


def main() -> None:
    mode, name, folder, *rest = sys.argv[1:]
    (stack,) = select_stacks(load_config(None), [name])
    out = Path(folder)
    out.mkdir(parents=True, exist_ok=True)
    if mode == "fuzz":
        fuzz(stack, out, *map(int, rest))
    else:
        reproduce(stack, out, Path(rest[0]), rest[1:])


if __name__ == "__main__":
    main()
