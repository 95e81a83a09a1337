"""The command line and environment that start a program's ranks on a stack."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from fencepost.builds import build_layer, build_reference
from fencepost.processes import cores
from fencepost.stacks import Stack


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: dict[str, str]


class Launcher:
    """A site's own launcher, of which only its template is known.

    A subclass is chosen for the programs and libraries that it names.
    """

    programs: tuple[str, ...] = ()  # patterns for the program's name
    libraries: tuple[str, ...] = ()  # none for all

    def __init__(self, stack: Stack, np: int) -> None:
        self.stack = stack
        self.hosts = stack.placement.hosts_used(np)
        self.ppn = stack.placement.ranks_per_host(np) + stack.hidden_ranks
        self.processes = np + stack.hidden_ranks * stack.placement.host_count(np)

    @property
    def names_hosts(self) -> bool:
        return bool(self.host_options()) or any("{hosts}" in word for word in self.stack.launcher)

    def arguments(self) -> list[str]:
        template = self.stack.launcher
        fields = {"{np}": self.processes, "{ppn}": self.ppn, "{hosts}": ",".join(self.hosts)}
        used = {name for name in fields if any(name in word for word in template)}
        words = list(template)
        for name in used:
            words = [word.replace(name, str(fields[name])) for word in words]
        added = self.options()
        if self.hosts and "{hosts}" not in used:
            added += self.host_options()
        if "{np}" not in used:
            added += ["-n", str(self.processes)]
        return words + added

    def options(self) -> list[str]:
        return []

    def host_options(self) -> list[str]:
        return []


class Hydra(Launcher):
    programs = ("mpiexec*", "mpirun*")
    libraries = ("mpich", "mvapich", "intelmpi")

    def host_options(self) -> list[str]:
        return ["-hosts", ",".join(self.hosts), "-ppn", str(self.ppn)]


class OpenMpi(Launcher):
    programs = ("mpiexec*", "mpirun*", "orterun*")
    libraries = ("openmpi",)

    def options(self) -> list[str]:
        # Before 4.0 there is no variable for this.
        return ["--allow-run-as-root"] if os.geteuid() == 0 else []

    def host_options(self) -> list[str]:
        return ["--host", ",".join(f"{host}:{self.ppn}" for host in self.hosts)]


class Srun(Launcher):
    programs = ("srun",)

    def options(self) -> list[str]:
        # Without the first two, srun waits for ever on a rank that has crashed or left.
        return ["--kill-on-bad-exit=1", "--wait=60", "--overcommit"]

    def host_options(self) -> list[str]:
        return [
            f"--nodes={len(self.hosts)}",
            f"--nodelist={','.join(self.hosts)}",
            f"--distribution=plane={self.ppn}",
        ]


def launcher_for(stack: Stack, np: int) -> Launcher:
    program = Path(stack.launcher[0]).name
    for kind in Launcher.__subclasses__():
        is_named = any(fnmatchcase(program, pattern) for pattern in kind.programs)
        if is_named and (not kind.libraries or stack.library.name in kind.libraries):
            return kind(stack, np)
    return Launcher(stack, np)


_OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    # Seconds between the signals that end the other ranks after a crash.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}
# Launches that run side by side would all be bound to the first cores.
_UNTIMED = {
    "openmpi": {
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "PRTE_MCA_hwloc_default_binding_policy": "none",
        "OMPI_MCA_mpi_yield_when_idle": "1",
    },
    "intelmpi": {"I_MPI_PIN": "0"},
}


def launch_command(
    stack: Stack, np: int, program: Sequence[str | Path], *, timed: bool = False
) -> Command:
    """Starts `program` (its path and arguments) with `np` ranks in MPI_COMM_WORLD.

    A `timed` launch keeps the library's own binding and polling. For more layers or variables,
    pass a `dataclasses.replace` of the stack. The reference's `launcher` is its mpiexec's options.
    """
    words = [str(word) for word in program]
    if stack.is_reference:
        mpiexec = build_reference() / "bin" / "mpiexec"
        return Command([str(mpiexec), "-n", str(np), *stack.launcher, *words], stack.variables)

    launcher = launcher_for(stack, np)
    defaults = dict(_OPEN_MPI) if stack.library.name == "openmpi" else {}
    in_ranks = dict(stack.env)
    preload = [*(build_layer(stack, name) for name in stack.layers), *stack.preload]
    if launcher.hosts or "tcp" in stack.env.get("UCX_TLS", ""):
        in_ranks["FENCEPOST_REMOTE"] = "1"
    if not timed:
        defaults |= _UNTIMED.get(stack.library.name, {})
        if stack.yield_layer and launcher.processes > 1:
            preload.insert(0, build_layer(stack, "yield"))
            in_ranks["FENCEPOST_CROWDED"] = str(int(launcher.ppn > cores()))
    if preload:
        in_ranks |= _preload_variables(preload, stack.variables)
    # Launchers differ in which variables they pass on, and mustn't load the layers themselves.
    setter = ["env", *(f"{name}={value}" for name, value in in_ranks.items())] if in_ranks else []
    if setter and "=" in words[0]:
        setter += ["nice", "-n0"]  # or env would take the path for one more variable
    return Command([*launcher.arguments(), *setter, *words], defaults | stack.variables)


def _preload_variables(libraries: Sequence[Path], variables: Mapping[str, str]) -> dict[str, str]:
    """LD_PRELOAD splits at spaces, so a library with one in its path is found by its name."""
    spaced = [path for path in libraries if " " in str(path)]
    lists = {
        "LD_PRELOAD": [path.name if path in spaced else str(path) for path in libraries],
        "LD_LIBRARY_PATH": [str(path.parent) for path in spaced],
        "ASAN_OPTIONS": ["verify_asan_link_order=0"],
    }
    return {
        name: ":".join(filter(None, [*values, variables.get(name)]))
        for name, values in lists.items()
        if values
    }
