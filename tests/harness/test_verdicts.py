"""Each verdict, from real launches."""

import shlex

import pytest

BOTH = pytest.mark.parametrize("library", ["mpich", "openmpi"])
OTHERS_PASS = {"before": "pass", "bcast": "pass"}


def test_discovered_stacks_and_the_reference_pass(user):
    ran = user.run(np="1,3")
    assert ran.status == 0
    assert {line["verdict"] for line in ran.lines} == {"pass"}
    for stack in ran.info["stacks"]:
        cases = [line["cases"] for line in ran.lines if line["stack"] == stack["name"]]
        assert sum(cases) == 20 + 22
    assert ran.info["stacks"][0]["name"] == "reference"
    assert ran.info["incomplete"] is None
    assert ran.junit.get("failures") == "0"
    assert (user.out / "report.html").exists()


@BOTH
def test_a_wrong_byte_is_explained_and_replays(user, library):
    user.add_stack(library=library, misbehave="wrong")
    ran = user.run("--seed", "7")
    line = ran.line("allreduce")
    assert ran.status == 1
    assert ran.verdicts == {"allreduce": "wrong", **OTHERS_PASS}
    assert (line["cases"], line["failed_cases"]) == (12, [2, 6, 10])
    assert (line["retries"], line["recurred"]) == (1, 1)
    assert line["shared_params"] == {"count": "3"}
    assert "WRONG  sample/sums/allreduce  lib  np=2  (MPI-4.1 §6.9.6)" in ran.stdout
    for part in ("MPI_Allreduce of 3 ints", "rank 1", "expected [201, 401, 601], got [201, 400"):
        assert part in line["message"]
    assert ran.junit.find(".//failure").get("type") == "wrong"

    replayed = user.command(*shlex.split(line["replay"])[1:], "--out", user.out)
    assert replayed.status == 1
    assert replayed.line("allreduce")["message"] == line["message"]


def test_a_replay_is_as_patient_as_its_run(user):
    user.add_stack(misbehave="wrong")
    assert "--timeout 45 " in user.run("--timeout", "45").line("allreduce")["replay"]


@BOTH
@pytest.mark.parametrize("how", ["crash", "leave"])
def test_the_run_carries_on_after_a_rank_is_lost(user, library, how):
    user.add_stack(library=library, misbehave=how)
    ran = user.run("--max-crashes", "1")
    line = ran.line("allreduce")
    assert ran.status == 1
    assert ran.verdicts == {"allreduce": "crash", **OTHERS_PASS}
    assert (line["failed_cases"], line["cases"], line["not_run"]) == ([2], 3, 9)
    assert "in MPI_Allreduce at sums.c:" in line["message"]


def test_an_error_code_is_a_failure(user):
    user.add_stack(misbehave="refuse")
    line = user.run().line("allreduce")
    assert (line["verdict"], line["failed_cases"], line["cases"]) == ("crash", [2, 6, 10], 11)
    assert "returned an error" in line["message"]


@BOTH
def test_a_hang_names_where_the_ranks_are(user, library):
    user.add_stack(library=library, misbehave="hang")
    ran = user.run("--timeout", "0.5")
    assert ran.status == 1
    assert ran.verdicts == {"allreduce": "hang", **OTHERS_PASS}
    assert "ranks 0, 1 in MPI_Allreduce at sums.c:" in ran.line("allreduce")["message"]


def test_a_rank_that_is_stuck_after_a_heap_error_has_crashed(user):
    user.add_stack(misbehave="abort_and_hang")
    line = user.run("--timeout", "0.5", "--max-crashes", "1").line("allreduce")
    assert line["verdict"] == "crash"
    assert "double free or corruption" in line["message"]


def test_a_long_run_is_no_hang(user):
    user.add_stack(misbehave="slow")
    ran = user.run("--timeout", "1")
    assert ran.status == 0
    assert sum(line["seconds"] for line in ran.lines) > 2


def test_a_failure_that_needs_earlier_cases_still_fails(user):
    user.add_stack(misbehave="damaged")
    ran = user.run()
    line = ran.line("allreduce")
    assert (ran.status, line["failed_cases"]) == (1, [2])
    assert (line["retries"], line["recurred"]) == (3, 0)
    assert "0 of 3 launches" in ran.stdout
    assert "again when launched after case sample/alone/before:0" in line["message"]


def test_ranks_that_never_finalize_fail(user):
    user.add_stack(misbehave="skip_finalize")
    ran = user.run("-k", "bcast")
    assert (ran.status, ran.verdicts) == (1, {"bcast": "crash"})
    assert "even when no case has run" in ran.line("bcast")["message"]


def test_a_crash_in_finalize_is_traced_to_its_case(user):
    user.add_stack(misbehave="crash_in_finalize")
    ran = user.run()
    assert ran.verdicts == {"allreduce": "crash", **OTHERS_PASS}
    assert ran.line("allreduce")["failed_cases"] == [2]


def test_worlds_of_size_one_are_an_error(user):
    user.add_stack(launcher=[user.script("alone", 'shift 2; "$@" & "$@"; wait; exit 0')])
    ran = user.run()
    assert ran.is_refusal("world of size 1, not 2")
    assert set(ran.verdicts.values()) == {"error"}


def test_a_launcher_that_ignores_the_hosts_is_an_error(user):
    user.add_stack(launcher=[user.script("here", 'exec mpiexec.mpich "$@"')])
    assert user.run("--hosts", "localhost,127.0.0.1", "--ppn", "1").is_refusal("{hosts}")


def test_a_launcher_that_starts_nothing_is_an_error(user):
    user.add_stack(launcher=["true"])
    assert user.run().is_refusal("didn't start")


def test_verdicts_that_are_not_the_librarys_fault(user):
    user.use_suites("sample", "faulty")
    user.add_stack()
    ran = user.run()
    assert ran.is_refusal("the reference rejects", "faulty/illegal/roots_differ")
    assert ran.verdicts == {
        "roots_differ": "invalid",
        "negative_count": "invalid",
        "reads_too_soon": "invalid",
        "always": "unsupported",
        "constant": "wrong",
        "one_rank_leaks": "wrong",
        "allreduce": "pass",
        **OTHERS_PASS,
    }
    assert "the count is -" in ran.stdout
    assert user.run("-k", "constant or bcast").status == 0
    assert user.run("-k", "always").is_refusal("no case was checked")


@BOTH
def test_a_layer_may_keep_ranks_for_itself(user, layer, library):
    preload = [layer("hide_a_rank", library)]
    user.add_stack("told", library, preload=preload, hidden_ranks=1)
    user.add_stack("untold", library, preload=preload)
    ran = user.run()
    verdicts = {(line["stack"], line["verdict"]) for line in ran.lines}
    assert verdicts == {("told", "pass"), ("untold", "error")}
    assert "hidden_ranks" in ran.stderr
