"""A team's labelled clips: a CSV file, or a folder for each label."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arbiter.case import SAMPLE_RATE
from arbiter.errors import InputError, MediaError
from arbiter.intake.media import read_recording
from arbiter.intake.tables import FILE_SYNONYMS, file_beside, read_table

_SYNONYMS = FILE_SYNONYMS | {"class": "label", "sound": "label"}
_FEWEST_CLIPS = 3
_CLUTTER = {".txt", ".md", ".csv", ".json", ".db", ".ini"}


def list_clips(source: Path) -> list[tuple[Path, str]]:
    """Return each distinct clip with its label; labels that differ only in case are one."""
    spellings: dict[str, str] = {}
    labels: dict[Path, str] = {}
    for place, path, typed in _from_folder(source) if source.is_dir() else _from_table(source):
        if not (label := " ".join(typed.replace("_", " ").split())):
            raise InputError(f"{place}: the label is empty.")
        if not path.is_file():
            raise InputError(f"{place}: there is no file {path}.")
        label = spellings.setdefault(label.casefold(), label)
        if labels.setdefault(path.resolve(), label) != label:
            raise InputError(f"{place}: {path.name} is also labelled {labels[path.resolve()]!r}.")
    if not labels:
        raise InputError(f"{source} holds no labelled clips.")
    for label, count in Counter(labels.values()).items():
        if count < _FEWEST_CLIPS:
            raise InputError(
                f"The label {label!r} has {count} clip(s); each needs {_FEWEST_CLIPS}."
            )
    return list(labels.items())


def clip_samples(path: Path) -> NDArray[np.float32]:
    """Decode one clip."""
    samples = read_recording(path).samples
    if len(samples) < SAMPLE_RATE // 10:
        raise MediaError(f"{path} holds less than a tenth of a second of sound.")
    return samples


def _from_table(table: Path) -> Iterator[tuple[str, Path, str]]:
    for line, row in read_table(table, ("media", "label"), _SYNONYMS):
        yield (
            f"{table}, line {line}",
            file_beside(table, row.get("media", "")),
            row.get("label", ""),
        )


def _from_folder(folder: Path) -> Iterator[tuple[str, Path, str]]:
    for path in sorted(folder.glob("*/**/*")):
        parts = path.relative_to(folder).parts
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in parts)
        if path.is_file() and not is_hidden and path.suffix.lower() not in _CLUTTER:
            yield str(folder), path, parts[0]
