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
