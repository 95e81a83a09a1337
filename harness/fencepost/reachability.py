"""Tells a node that has died from a library that has crashed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from fencepost.launchers import launch_command
from fencepost.placement import Placement
from fencepost.processes import run_for
from fencepost.stacks import Stack

_PATIENCE_SECONDS = 20
_AT_ONCE = 32


def unreachable_hosts(stack: Stack) -> list[str]:
    """The hosts of the stack's placement on which its launcher can't start a plain program."""

    def answers(host: str) -> bool:
        alone = replace(stack, placement=Placement((host,), 1), hidden_ranks=0, preload=())
        command = launch_command(alone, 1, ["echo", "alive"])
        return "alive" in run_for(command.argv, command.env, _PATIENCE_SECONDS).output.split("\n")

    hosts = stack.placement.hosts
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return [
            host for host, is_up in zip(hosts, pool.map(answers, hosts), strict=True) if not is_up
        ]
