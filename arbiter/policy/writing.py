"""Writing policy files: a new one, or a calibration into one, keeping its comments."""

import io
import json
import os
import re
from pathlib import Path

from ruamel.yaml import YAML

from arbiter.errors import PolicyError
from arbiter.policy.loading import is_shipped, json_schema, locate, read_document
from arbiter.policy.schema import Calibration
from arbiter.support.files import write_whole

_SCHEMA = "arbiter-policy.schema.json"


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
    with write_whole(target) as file:
        file.write(text.getvalue().encode())


def write_starter(path: Path, like: str | None) -> Path:
    """Write a copy of a shipped policy or of the template, with the schema beside it."""
    path = path / "policy.yaml" if path.is_dir() else path
    path = path if path.suffix else path.with_suffix(".yaml")
    if path.exists():
        raise PolicyError(f"{path} exists already; name a new file.")
    source = locate(like, Path()) if like else Path(__file__).with_name("starter.yaml")
    text = re.sub(
        r"(?m)^name: .*$", lambda _: f"name: {json.dumps(path.stem)}", source.read_text("utf-8")
    )
    with write_whole(path.with_name(_SCHEMA)) as schema, write_whole(path) as file:
        schema.write(json.dumps(json_schema(), indent=2).encode())
        file.write(f"# yaml-language-server: $schema={_SCHEMA}\n{text}".encode())
    for written in (path, path.with_name(_SCHEMA)):
        written.chmod(0o644)  # A server under another user must be able to read it.
    return path


def _was_calibrated(path: Path) -> bool:
    """Tell whether the file holds nothing but an earlier calibration."""
    document = read_document(path)
    return set(document) == {"extends", "gate", "calibration"} and len(document["gate"]) == 1
