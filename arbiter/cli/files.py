"""Jobs that end by writing a file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import track

from arbiter.audit.checkpoints import key_path
from arbiter.audit.log import AuditLog
from arbiter.errors import InputError
from arbiter.server.access import access_file


def progress[Item](items: Sequence[Item], label: str) -> Iterable[Item]:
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


def spare_the_log(log: AuditLog, output: Path) -> None:
    """Refuse to write over the log, its checkpoints or a key."""
    database = (Path(log.location + end) for end in ("", "-wal", "-shm"))
    own = (key_path(), access_file(), log.checkpoint_file, *database)
    if output.resolve() in [path.resolve() for path in own]:
        raise InputError(f"{output} holds the log or its keys; name another file.")
