"""What the launches have measured of one point, and the line that sums it up."""

import statistics
from dataclasses import dataclass, field

import msgspec
import numpy

from fencepost.timing.intervals import median_interval
from fencepost.timing.points import Point
from fencepost.timing.store import Timing

_PERCENTILES = (90, 99)


class TimingRecord(msgspec.Struct, kw_only=True):
    """A `timed` or `placed` line of `rank-0.jsonl`."""

    event: str
    case: int = -1
    step_ns: float = 0
    controls: dict[str, float] = {}
    singles_ns: list[int] = []
    oversubscribed: bool = False


@dataclass
class Samples:
    point: Point
    records: list[TimingRecord] = field(default_factory=list)

    @property
    def values(self) -> list[float]:
        return [_rounded(self.point.value(record.step_ns)) for record in self.records]

    def is_within(self, precision: float) -> bool:
        """Whether the interval reaches no further than this share of the median on either side."""
        values = self.values
        median, (low, high) = statistics.median(values), median_interval(values)
        return max(median - low, high - median) <= precision * median

    def timing(self, stack: str, np: int, oversubscribed: bool) -> Timing:
        values = self.values
        singles = [time / 1000 for record in self.records for time in record.singles_ns]
        controls = {
            name: [record.controls[name] for record in self.records]
            for name in self.records[0].controls
        }
        return Timing(
            stack=stack,
            np=np,
            bench=self.point.bench,
            bytes=self.point.bytes,
            params=self.point.params,
            unit=self.point.unit,
            median=statistics.median(values),
            ci=median_interval(values),
            launches=values,
            tail_us={
                f"p{percent}": _rounded(float(numpy.percentile(singles, percent)))
                for percent in _PERCENTILES
                if len(singles) * (100 - percent) >= 100  # or no step lies beyond it
            },
            controls={name: times for name, times in controls.items() if all(times)},
            emulates=self.point.emulates or None,
            oversubscribed=oversubscribed,
        )


def _rounded(value: float) -> float:
    return float(f"{value:.5g}")
