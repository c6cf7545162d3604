"""Writing a calibration into a policy file, keeping the file's comments."""

import io
import os
import shutil
from pathlib import Path

from ruamel.yaml import YAML

from arbiter.errors import PolicyError
from arbiter.policy.loading import is_shipped, locate, read_document
from arbiter.policy.schema import Calibration


def destination(policy: str, output: Path | None) -> Path:
    """Return where a calibration of `policy` goes: `output`, or else the policy's own file."""
    source = locate(policy, Path())
    target = output or (Path("calibrated.yaml") if is_shipped(policy) else source)
    if not target.parent.is_dir() or target.is_dir():
        raise PolicyError(f"{target} cannot be written: name a file in an existing folder.")
    if target.exists() and not target.samefile(source) and not _was_calibrated(target):
        raise PolicyError(f"{target} is another file; to calibrate it, pass it as --policy.")
    return target


def write_calibration(policy: str, target: Path, calibration: Calibration) -> None:
    """Edit the policy in place, or write a new one that extends it."""
    source = locate(policy, Path())
    if target.exists() and target.samefile(source):
        document = read_document(source)
    else:
        parent = policy if is_shipped(policy) else os.path.relpath(source, target.parent)
        document = {"extends": parent}
    key = "lambda" if calibration.gate.rule == "gacl" else "bar"
    document["gate"] = document.get("gate") or {}
    document["gate"][key] = calibration.gate.model_dump()[key]
    document["calibration"] = calibration.model_dump(mode="json")
    text = io.StringIO()
    writer = YAML()
    writer.width = 4096
    writer.indent(sequence=4, offset=2)
    writer.dump(document, text)
    real = target.resolve()
    draft = real.with_name(f".{real.name}.new")
    try:
        draft.write_text(text.getvalue(), encoding="utf-8")
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)  # A full disk must not leave half a policy.
    except OSError as error:
        raise PolicyError(f"{target} cannot be written: {error.strerror}.") from error


def _was_calibrated(path: Path) -> bool:
    """Tell whether the file holds nothing but an earlier calibration."""
    document = read_document(path)
    return set(document) == {"extends", "gate", "calibration"} and len(document["gate"]) == 1
