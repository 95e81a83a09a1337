"""Which links are slow, and whether a node or a link is to blame."""

from collections import defaultdict
from collections.abc import Sequence

from fencepost.links.store import Link

SLOW_BANDWIDTH_FACTOR = 4
SLOW_LATENCY_FACTOR = 10


def mark_slow(links: Sequence[Link]) -> None:
    """The yardstick is the upper quartile: among three nodes, one slow node spoils most links."""
    timed = [link for link in links if link.verdict in ("pass", "slow")]
    if not timed:
        return
    quartile = len(timed) // 4
    bandwidth = sorted((link.bandwidth or 0 for link in timed), reverse=True)[quartile]
    latency = sorted(link.latency or 0 for link in timed)[quartile]
    for link in timed:
        link.verdict, link.message = "slow", None
        if (link.bandwidth or 0) * SLOW_BANDWIDTH_FACTOR < bandwidth:
            link.message = f"{link.bandwidth:,.0f} MB/s where good links have {bandwidth:,.0f}"
        elif (link.latency or 0) > latency * SLOW_LATENCY_FACTOR:
            link.message = f"{link.latency:,.1f} µs where good links take {latency:,.1f}"
        else:
            link.verdict = "pass"


def diagnose(links: Sequence[Link]) -> list[str]:
    """A line for each node whose links with all its partners are faulty, then for other links."""
    faulty = [link for link in links if link.is_faulty]
    partners, troubled = defaultdict(set), defaultdict(set)
    for link in links:
        for host, other in ((link.origin, link.target), (link.target, link.origin)):
            if link.verdict != "not_run":
                partners[host].add(other)
            if link.is_faulty:
                troubled[host].add(other)
    nodes = [host for host, others in troubled.items() if len(others) == len(partners[host]) > 1]
    if faulty and len(nodes) == len(partners):
        return [f"{faulty[0].verdict.upper()}  every node: {faulty[0].message}"]
    lines = []
    for node in nodes:
        first = next(link for link in faulty if node in (link.origin, link.target))
        extent = f"with all its {len(partners[node])} partners"
        lines.append(f"{first.verdict.upper()}  node {node}, {extent}: {first.message}")
    return lines + [
        f"{link.verdict.upper()}  link {link.origin} -> {link.target}: {link.message}"
        for link in faulty
        if link.origin not in nodes and link.target not in nodes
    ]
