"""Which injected faults the fuzzer finds, and which of them get a reproducer.

    python benchmarks/faults_explained.py fuzz STACK DIR [PROGRAMS]
    python benchmarks/faults_explained.py reproduce STACK DIR MUTATION_DIR [FAULT...]

`fuzz` is `fencepost mutate` with random programs in place of the suites. `reproduce` does what `run`
does with the test that caught each fault in MUTATION_DIR, and then runs the reproducer without it.
"""

import statistics
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from fencepost.builds import toolchain_of
from fencepost.config import load_config
from fencepost.expectations import Oracle
from fencepost.known_issues import FUZZ_TEST, load_issues
from fencepost.launch import Case
from fencepost.launchers import launch_command
from fencepost.mutation.campaign import Campaign, Fate
from fencepost.mutation.layer import list_faults, with_faults
from fencepost.processes import run_for
from fencepost.reproducing.after_run import find_causes
from fencepost.reproducing.findings import Finding
from fencepost.running.batch import Batch, StackState
from fencepost.running.findings import results_of
from fencepost.running.request import Check, Request
from fencepost.stacks import Stack, select_stacks


def fuzz(stack: Stack, out: Path, programs: int) -> None:
    oracle, profile = Oracle(), f"{programs} programs"
    test = next(test for test in oracle.tests() if test.test == FUZZ_TEST)
    test = msgspec.structs.replace(test, cases={profile: programs})
    request = Request(np=(2, 3, 4), profile=profile, seed=1, timeout=3)
    campaign = Campaign(request, oracle, [test], load_issues(), out, print)
    fates = campaign.run(stack, list_faults(stack, out))
    (out / "mutation.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(fates))
    print(Counter(fate.verdict for fate in fates))
    seconds = [fate.seconds for fate in fates if fate.seconds is not None]
    print(f"{sum(each < 60 for each in seconds)} of {len(fates)} within a minute")


def investigate(stack: Stack, fate: Fate, oracle: Oracle, out: Path) -> list[Finding]:
    assert fate.case and fate.np
    request = Request(np=[fate.np], profile="standard", seed=1, timeout=3, repro_seconds=60)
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
    lengths = []
    for fate in fates:
        folder = out / fate.fault.replace("/", ".")
        folder.mkdir(exist_ok=True)
        outcome = "it didn't fail again"
        for finding in investigate(stack, fate, oracle, folder):
            outcome = finding.account.splitlines()[-1]
            if finding.repro:
                is_specific = passes(stack, folder / finding.repro, int(finding.account.split()[0]))
                outcome = f"{finding.length} lines" if is_specific else "fails without the fault"
                lengths += [finding.length] * is_specific
        print(f"{fate.fault}  {fate.failure}  {fate.case}  {outcome}", flush=True)
    print(f"{len(lengths)} of {len(fates)}; median {statistics.median(lengths or [0])} lines")


def main() -> None:
    mode, name, folder, *rest = sys.argv[1:]
    (stack,) = select_stacks(load_config(None), [name])
    out = Path(folder)
    out.mkdir(parents=True, exist_ok=True)
    if mode == "fuzz":
        fuzz(stack, out, int(rest[0]) if rest else 4000)
    else:
        reproduce(stack, out, Path(rest[0]), rest[1:])


if __name__ == "__main__":
    main()
