"""Whether this process will live long enough to repay work that only makes later calls faster."""

import gc
import sys

_is_brief = False


def expect_one_decision() -> None:
    """Skip repacking the weights and collecting garbage, unless this is a host's own process."""
    global _is_brief
    if _is_brief := "torch" not in sys.modules:
        gc.disable()


def is_brief() -> bool:
    """Tell whether the process ends after one decision."""
    return _is_brief
