"""Open MPI's variants, from `ompi_info`."""

import re
from collections.abc import Iterator

from fencepost.stacks import Stack
from fencepost.sweeping.asking import answer_of, find_tool
from fencepost.variants import (
    ONE_SIDED_TESTS,
    UCX_LOOPBACK,
    Limit,
    Variant,
    algorithm,
)

_ORDERED = Limit(
    "the algorithm is for commutative operations only",
    lambda params: "user_ordered" in params.get("op", ()),
)
# By the world's size, since smaller communicators are made with the same collectives.
_TWO_RANKS = Limit("the algorithm is for two ranks only", lambda params: params["np"][0] != 2)
_UNIFORM = Limit(
    "the algorithm needs the same datatype on every rank",
    lambda params: "unlike_types" in params.get("blocks", ()),
)

# Those that Open MPI states and doesn't check: docs/sweeps.md says where.
_LIMITS = {
    "allreduce=ring": _ORDERED,
    "allreduce=segmented_ring": _ORDERED,
    "reduce=chain": _ORDERED,
    "reduce=pipeline": _ORDERED,
    "reduce=binary": _ORDERED,
    "reduce=binomial": _ORDERED,
    "reduce_scatter=recursive_halving": _ORDERED,
    "reduce_scatter=ring": _ORDERED,
    "iallreduce=ring": _ORDERED,
    "iallreduce=rabenseifner": _ORDERED,
    "ireduce=chain": _ORDERED,
    "ireduce=rabenseifner": _ORDERED,
    "ibcast=chain": _UNIFORM,
    "allgather=two_proc": _TWO_RANKS,
    "allgatherv=two_proc": _TWO_RANKS,
    "alltoall=two_proc": _TWO_RANKS,
    "barrier=two_proc": _TWO_RANKS,
}

# They wrap other components, or serve wherever they can already.
_NOT_SWEPT = {"monitoring", "sync", "cuda", "accelerator", "ftagree"}
_NOT_SWEPT |= {"self", "inter", "libnbc", "tuned"}

_ALGORITHM = re.compile(
    r"^mca:coll:(tuned|libnbc):param:coll_\1_(\w+)_algorithm:enumerator:value:[1-9]\d*:(\S+)$",
    re.MULTILINE,
)


def ask(stack: Stack, has_hosts: bool) -> Iterator[Variant]:
    return parse(
        answer_of(stack, [find_tool(stack, "ompi_info"), "--all", "--parsable"]), has_hosts
    )


def parse(info: str, has_hosts: bool) -> Iterator[Variant]:
    def components(framework: str) -> list[str]:
        found = re.findall(rf"^mca:{framework}:(\w+):version:", info, re.MULTILINE)
        return sorted(set(found) - _NOT_SWEPT)

    devices = {} if has_hosts else UCX_LOOPBACK
    for name in components("osc"):
        settings = _mca(osc=name)
        if name == "ucx":
            # Or it declines on a machine with no InfiniBand.
            settings |= _mca(opal_common_ucx_tls="any", opal_common_ucx_devices="any") | devices
        yield Variant(f"osc={name}", settings, ONE_SIDED_TESTS)

    if "tcp" in components("btl") and not has_hosts:
        osc = "pt2pt" if "pt2pt" in components("osc") else "rdma"
        yield Variant("net=tcp", _mca(pml="ob1", btl="self,tcp", btl_tcp_if_include="lo", osc=osc))

    yield Variant("threads=multiple", {"OMPI_MPI_THREAD_LEVEL": "3"})

    for name in components("coll"):
        if name == "han" and not has_hosts:
            continue  # it declines on one node
        settings = _mca(**{f"coll_{name}_priority": "100"})
        if f":param:coll_{name}_enable:" in info:
            settings |= _mca(**{f"coll_{name}_enable": "1"}) | devices
        yield Variant(f"coll={name}", settings, ("coll/*",))

    for component, collective, choice in _ALGORITHM.findall(info):
        settings = _mca(**{f"coll_{component}_{collective}_algorithm": choice})
        if component == "tuned":
            settings |= _mca(coll_tuned_use_dynamic_rules="1")
            settings |= _mca(coll_han_priority="0") if has_hosts else {}
        name = f"{collective}={choice}"
        # Collectives are built on each other, so a limit holds for all that share a launch.
        limits = [_LIMITS[name]] if name in _LIMITS else []
        group = limits[0].reason if limits else ""
        yield algorithm(name, collective, settings, group=group, limits=limits)


def _mca(**parameters: str) -> dict[str, str]:
    return {f"OMPI_MCA_{name}": value for name, value in parameters.items()}
