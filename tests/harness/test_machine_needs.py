"""A machine that lacks what a case needs is never the library's failure."""

import socket
import subprocess

import pytest

TURN = b"\0fencepost-vast-memory".ljust(108, b"\0")


@pytest.fixture
def needy(user):
    user.use_suites("machine")
    return user


def test_what_the_reference_could_not_run_is_unsupported(needy):
    needy.add_stack(env={"ONLY_ON_THE_LIBRARY": "1"})
    line = needy.run("-k", "a_variable").line("a_variable")
    assert line["verdict"] == "unsupported" and "on the reference" in line["message"]


def test_gigabytes_are_unsupported_under_a_limit(needy):
    needy.add_stack(launcher=["prlimit", f"--as={8 << 30}", "mpiexec.mpich"])
    line = needy.run("-k", "vast_memory").line("vast_memory")
    assert line["verdict"] == "unsupported" and "limit on addresses" in line["message"]


def test_a_case_of_gigabytes_awaits_its_turn_and_does_not_hang(needy):
    needy.add_stack()
    arguments = ("-k", "vast_memory", "--timeout", "1")
    alone = needy.run(*arguments).verdicts
    with socket.socket(socket.AF_UNIX) as turn:
        turn.bind(TURN)
        process = needy.start("run", "--np", "2", "--out", needy.out, *arguments)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(5)
    assert needy.finish(process).verdicts == alone
