"""What kind of process this is: a host's or our own, brief or lasting, forked or not."""

import gc
import os
import sys
from collections.abc import Callable

_is_brief = _is_ours = False


def expect_one_decision() -> None:
    """Skip repacking the weights and collecting garbage, unless this is a host's own process."""
    global _is_brief
    if _is_brief := "torch" not in sys.modules:
        gc.disable()


def is_brief() -> bool:
    """Tell whether the process ends after one decision."""
    return _is_brief


def own_the_process() -> None:
    """Say that the process is one of Arbiter's commands, whose settings nobody else relies on."""
    global _is_ours
    _is_ours = "torch" not in sys.modules


def is_ours() -> bool:
    """Tell whether the allocator and the environment may be changed."""
    return _is_ours


def after_fork(work: Callable[[], object]) -> None:
    """Have a forked child do `work`. Windows cannot fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=work)
