"""Which pairs of nodes are tested at the same time."""

import random

Pair = tuple[int, int]

ALL_PAIRS_UP_TO = 64  # nodes


def pair_rounds(nodes: int, seed: int) -> list[list[Pair]]:
    """A round-robin tournament by the circle method, or a sample of its rounds if it is long."""
    turning = nodes - 1 + nodes % 2  # the last seat stays put, and is empty if `nodes` is odd
    turns = random.Random(seed).sample(range(turning), min(turning, ALL_PAIRS_UP_TO - 1))
    rounds = []
    for turn in turns:
        pairs = [((turn + k) % turning, (turn - k) % turning) for k in range(1, turning // 2 + 1)]
        rounds.append(pairs + [(turn, turning)] * (turning < nodes))
    return rounds
