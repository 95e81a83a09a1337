"""How a launch's ending is told."""

import pytest

from fencepost import launch
from fencepost.builds import build_suite
from fencepost.expectations import Oracle
from fencepost.processes import run_watched


def test_ranks_that_finish_while_they_are_being_stopped_have_run_every_case(tmp_path, monkeypatch):
    def stop_too_late(argv, env, look):
        assert look()
        return run_watched(argv, env, lambda: False)

    stack = Oracle().stack
    plan = launch.write_plan(tmp_path, [launch.Case("topo/cart/shift", n) for n in range(3)])
    monkeypatch.setattr(launch.Watchdog, "is_stuck", lambda _: True)
    monkeypatch.setattr(launch, "run_watched", stop_too_late)
    arguments = [*plan, "--record", tmp_path]
    ended = launch.launch_suite(stack, 2, build_suite(stack), arguments, tmp_path, timeout=1)
    assert (ended.ending, ended.judged) == ("complete", 3)


@pytest.mark.parametrize(("transports", "pauses"), [("self,tcp", True), ("self,sm", False)])
def test_ranks_take_care_over_finalize_only_if_they_use_tcp(user, transports, pauses):
    user.add_stack(env={"UCX_TLS": transports, "UCX_NET_DEVICES": "lo"})
    ran = user.run("--keep-launches")
    (command,) = ran.out.glob("launches/**/command")
    assert (ran.status, "FENCEPOST_REMOTE=1" in command.read_text()) == (0, pauses)
