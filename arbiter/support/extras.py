"""Telling a user which extra an integration is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Name the extra to install, if an import in the block finds no module."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.msg}: install Arbiter with its `{extra}` extra, as arbiter-guard[{extra}].",
            name=error.name,
        ) from None
