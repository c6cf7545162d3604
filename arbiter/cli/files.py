"""Long jobs that end by writing a file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from arbiter.errors import InputError

Item = TypeVar("Item")


def progress(items: Sequence[Item], label: str) -> Iterable[Item]:
    """Show a progress bar on standard error."""
    return track(items, label, console=Console(stderr=True), transient=True)


def check_writable(output: Path, source: Path) -> None:
    """Refuse, before the work starts, a place that cannot be written or that holds the input."""
    if output.is_dir() or not output.parent.is_dir() or output.resolve() == source.resolve():
        raise InputError(f"{output} cannot be written: name a new file in an existing folder.")


@contextmanager
def writing(output: Path) -> Iterator[None]:
    """Report a failure to write `output` as bad input."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}.") from error
