"""Which hosts a launch's ranks run on."""

import math
from dataclasses import dataclass

from fencepost.errors import FencepostError


@dataclass(frozen=True)
class Placement:
    """Hosts are filled in order, `ppn` ranks each. With no hosts, the launcher decides."""

    hosts: tuple[str, ...] = ()
    ppn: int | None = None  # None spreads the ranks as thinly as the hosts allow

    def ranks_per_host(self, np: int) -> int:
        return min(np, self.ppn or math.ceil(np / max(1, len(self.hosts))))

    def host_count(self, np: int) -> int:
        return math.ceil(np / self.ranks_per_host(np))

    def hosts_used(self, np: int) -> tuple[str, ...]:
        needed = self.host_count(np)
        if self.hosts and needed > len(self.hosts):
            raise FencepostError(
                f"{np} ranks at {self.ppn} per node need {needed} hosts, not {len(self.hosts)}."
            )
        return self.hosts[:needed]


@dataclass(frozen=True)
class Cluster:
    """The hosts that a run may use. With none, it stays on this machine."""

    hosts: tuple[str, ...] = ()
    ppn: int | None = None
    slots: int | None = None  # of the smallest host, if the hosts were given with any

    def layouts(self, np: int) -> list[int | None]:
        """The ranks per node to try: as few as possible, all on one node, and in between."""
        if self.ppn:
            Placement(self.hosts, self.ppn).hosts_used(np)
            return [min(np, self.ppn)]
        if not self.hosts:
            return [None]
        fewest = Placement(self.hosts).ranks_per_host(np)
        most = min(np, self.slots or np)
        return list(dict.fromkeys(max(fewest, min(ppn, most)) for ppn in (1, (np + 1) // 2, np)))
