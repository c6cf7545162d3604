"""Writing a file all or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from arbiter.errors import InputError


@contextmanager
def write_whole(path: Path) -> Iterator[IO[bytes]]:
    """Replace `path` only once the block has ended well. A new file is private to its owner."""
    real = path.resolve()
    if real.exists() and not real.is_file():
        raise InputError(f"{path} cannot be written: it is not a file.")
    try:
        with tempfile.TemporaryDirectory(dir=real.parent, prefix=".arbiter-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
