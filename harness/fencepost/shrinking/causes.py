"""Tells whether other failures have the cause of one that was shrunk."""

from dataclasses import dataclass

from fencepost.known_issues import Params
from fencepost.shrinking.shrinker import Shrunk

# More of these keeps what a case does, and adds to it.
_AMOUNTS = ("np", "comm_size", "bytes")
# A test may have no other value, and these say only that a case lacks a feature.
_PLAIN = {"basic", "near", "no", "valid"}


@dataclass(frozen=True)
class Cause:
    """The parameters that no edit could take from a case without its failure going too."""

    verdict: str
    needs: dict[str, frozenset[str]]
    least: dict[str, int]

    @staticmethod
    def of(shrunk: Shrunk) -> "Cause":
        seen = [shrunk.case.params, *shrunk.alike]
        needs, least = {}, {}
        for name, values in shrunk.case.params.items():
            if name in _AMOUNTS:
                least[name] = min(_largest(params, name) for params in seen)
            elif common := {
                v for v in values if isinstance(v, str) and v not in _PLAIN
            }.intersection(*(params.get(name, ()) for params in seen)):
                needs[name] = frozenset(common)
        return Cause(shrunk.outcome.verdict, needs, least)

    def fits(self, params: Params) -> bool:
        return (
            bool(self.needs)
            and all(values.issubset(params.get(name, ())) for name, values in self.needs.items())
            and all(_largest(params, name) >= amount for name, amount in self.least.items())
        )


def _largest(params: Params, name: str) -> int:
    return max((value for value in params.get(name, ()) if isinstance(value, int)), default=0)
