"""Where a series moves to another level: binary segmentation, over windows of several lengths so
that a change which was later undone is found too."""

import itertools

import numpy
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtr

from fencepost.comparing.estimate import Floats

LEAST_NIGHTS = 3  # on each side of a change
_SHORTEST_WINDOW = 24
_LEAST_DEVIATION = 0.01


def find_change_points(values: Floats, significance: float) -> list[int]:
    """The places at which a new level starts."""
    split = _best_split(values, significance)
    if split is None:
        return []
    later = find_change_points(values[split:], significance)
    return [*find_change_points(values[:split], significance), split, *(split + p for p in later)]


def levels_between(values: Floats, change_points: list[int]) -> list[float]:
    bounds = itertools.pairwise([0, *change_points, len(values)])
    return [float(numpy.median(values[start:end])) for start, end in bounds]


def _best_split(values: Floats, significance: float) -> int | None:
    """The split with the most significant t-test, allowing for how many were tried."""
    if len(values) < 2 * LEAST_NIGHTS:
        return None
    best, tried, length = (1.0, 0), 0, len(values)
    while length == len(values) or length >= _SHORTEST_WINDOW:
        last_start = len(values) - length
        starts = [*range(0, last_start, length // 2), last_start]
        scores = _t_scores(sliding_window_view(values, length)[starts])
        window, place = divmod(int(scores.argmax()), scores.shape[1])
        p_value = 2 * float(stdtr(length - 2, -scores.max()))
        best = min(best, (p_value, starts[window] + LEAST_NIGHTS + place))
        tried += scores.size
        length //= 2
    return best[1] if best[0] * tried < significance else None


def _t_scores(windows: Floats) -> Floats:
    """For each window, and each split of it."""
    length = windows.shape[1]
    centred = windows - windows.mean(axis=1, keepdims=True)
    before = numpy.arange(LEAST_NIGHTS, length - LEAST_NIGHTS + 1)
    explained = centred.cumsum(axis=1)[:, before - 1] ** 2 * length / (before * (length - before))
    variance = ((centred**2).sum(axis=1, keepdims=True) - explained) / (length - 2)
    return numpy.asarray(numpy.sqrt(explained / numpy.maximum(variance, _LEAST_DEVIATION**2)))
