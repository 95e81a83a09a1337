"""The headings that benchmarks are summed up and plotted under."""

import re

from fencepost.timing.store import PointLine

_SMALL_BYTES = 4096

# The first that matches; and whether small and large sizes are ranked apart.
_TOPICS = (
    (r"rma/.*_empty", "RMA: empty epochs and flushes", False),
    (r"rma/win_", "RMA: creating and freeing windows", False),
    (r"rma/progress", "RMA: passive-target progress", False),
    (r"rma/.*_(derived|packed)", "RMA: derived types", False),
    (r"rma/.*bandwidth", "RMA: bandwidth", False),
    (r"rma/.*_rate", "RMA: message rate", False),
    (r"rma/r?(put|get)_(latency|by)", "RMA: put and get", True),
    (r"rma/", "RMA: accumulate and atomics", True),
    (r"coll/i", "Collectives: nonblocking", False),
    (r"coll/.*scan", "Collectives: scans", True),
    (r"coll/", "Collectives: others", True),
    (r"topo/.*create", "Topologies: creating graphs", False),
    (r"topo/", "Topologies: neighbourhood collectives", False),
    (r"", "Other benchmarks", False),
)


def topic_of(line: PointLine) -> str:
    return _find(line)[0]


def sized_topic_of(line: PointLine) -> str:
    topic, by_size = _find(line)
    size = "up to 4 KiB" if line.bytes <= _SMALL_BYTES else "over 4 KiB"
    return f"{topic}, {size}" if by_size else topic


def _find(line: PointLine) -> tuple[str, bool]:
    return next(row[1:] for row in _TOPICS if re.match(row[0], line.bench))
