"""Builds all that checking a stack needs."""

from dataclasses import replace

from fencepost.builds import build_layer, build_suite, build_target
from fencepost.errors import FencepostError
from fencepost.stacks import Stack


def prepare(stack: Stack, everything: bool = False) -> Stack:
    """Returns the stack, with its `error` if it doesn't build.

    `everything` adds what the commands other than `run` launch. The reference is checked with the
    instrumentation that finds races.
    """
    if stack.is_reference:
        stack = replace(stack, cflags=("--races",))
    try:
        build_suite(stack)
        if stack.yield_layer and not stack.is_reference:
            build_layer(stack, "yield")
        for name in stack.layers:
            build_layer(stack, name)
        if everything and not stack.is_reference:
            build_target(stack, "suites", "fencepost-bench")
            build_target(stack, "suites", "fencepost-links")
            build_layer(stack, "trace")
    except FencepostError as error:
        return replace(stack, error=str(error))
    return stack
