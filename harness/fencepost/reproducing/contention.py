"""Programs for failures among ranks that contend.

There a rank's next call depends on who came first, so one run's transcript is no program.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase

import jinja2

from fencepost.reproducing.elements import element_of
from fencepost.shrinking.drafts import Drawn

_COUNTER_TESTS = ("tickets_are_unique", "single_beside_bulk", "swaps_lose_nothing")
_LOCK_TESTS = ("rma/lock/writers_exclude_*", "rma/lock/second_comer_waits")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("fencepost.reproducing"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def contention_programs(case: Drawn) -> Iterator[str]:
    """Those that may show the case's failure, with its window flavour and datatype."""
    first = {name: values[0] for name, values in case.params.items()}
    if case.test in (f"rma/atomics/{name}" for name in _COUNTER_TESTS):
        element = element_of(str(first["type"]))
        # A signed sum mustn't overflow.
        most = 2 ** (8 * min(element.size, 2) - 1) - 1
        yield _TEMPLATES.get_template("lost_update.c.jinja").render(
            flavour=first["flavour"],
            type=first["type"],
            c_type=element.c_type,
            length=first.get("elements", 1),
            rounds=min(500, most // (3 * case.np)),
        )
    elif any(fnmatchcase(case.test, pattern) for pattern in _LOCK_TESTS):
        for lock in "MPI_LOCK_SHARED", "", "MPI_LOCK_EXCLUSIVE":
            for holder in 1, 0:
                yield _TEMPLATES.get_template("lock_exclusion.c.jinja").render(
                    flavour=first["flavour"], length=1, lock=lock, holder=holder
                )
