"""Policy files: finding, inheriting and explaining mistakes."""

import difflib
import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from arbiter.errors import PolicyError
from arbiter.limits import MEGABYTE
from arbiter.policy.schema import Policy

_RULE_LISTS = ("sources", "distrust_media")


def load_policy(policy: str | os.PathLike[str] | Policy = "default") -> Policy:
    """Load a shipped policy by name, or a YAML file by path. Raises `PolicyError`."""
    if isinstance(policy, Policy):
        return policy
    if not isinstance(policy, str | os.PathLike):
        raise PolicyError(f"A policy is a name, a path or a Policy, not {type(policy).__name__}.")
    return _load(locate(policy, Path()), ())


def is_shipped(name: str | os.PathLike[str]) -> bool:
    """Tell whether `name` is that of a shipped policy."""
    return isinstance(name, str) and name in _shipped()


def locate(name: str | os.PathLike[str], folder: Path) -> Path:
    """Return the file of a shipped policy, or of a path relative to `folder`."""
    path = _shipped()[str(name)] if is_shipped(name) else folder / Path(name).expanduser()
    if not path.is_file():
        raise PolicyError(f"There is no policy file {path}; shipped: {', '.join(_shipped())}.")
    return path


def _shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files("arbiter_policies"))).glob("*.yaml"))}


def read_document(path: Path) -> Any:
    """Parse a policy file as YAML 1.2, keeping its comments and line numbers."""
    try:
        if path.stat().st_size > MEGABYTE:
            raise PolicyError(f"{path} is past the limit of 1 MB for a policy.")
        document = YAML().load(path.read_bytes())
    except OSError as error:
        raise PolicyError(f"{path} cannot be read: {error.strerror}.") from error
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise PolicyError(f"{place}: not valid YAML: {problem}.") from error
    if not isinstance(document, dict):
        raise PolicyError(f"{path} must hold settings, such as `name: my-policy`.")
    return document


def _load(path: Path, descendants: tuple[Path, ...]) -> Policy:
    if path.resolve() in descendants:
        raise PolicyError(f"{path} extends itself.")
    document = read_document(path)
    settings: dict[str, Any] = {}
    if parent := document.get("extends"):
        inherited = _load(locate(str(parent), path.parent), (*descendants, path.resolve()))
        settings = inherited.model_dump(exclude={"name", "description"})
    for key, value in document.items():
        if key == "extends" or (value is None and key in Policy.model_fields):
            continue
        if key == "models" and isinstance(value, dict):
            value = {role: _beside(path, name) for role, name in value.items()}
        if key in _RULE_LISTS and isinstance(value, list):
            value = [*value, *settings.get(key, ())]
        elif isinstance(value, dict) and isinstance(settings.get(key), dict):
            value = settings[key] | value
        settings[key] = value
    try:
        return Policy.model_validate({"name": path.stem} | settings)
    except ValidationError as error:
        raise PolicyError(_explain(error.errors()[:20], path, document)) from None


def _beside(policy_file: Path, name: object) -> object:
    if isinstance(name, str) and name:
        path = policy_file.parent / Path(name).expanduser()
        if path.exists() or path.suffix == ".safetensors":
            return str(path.resolve())
    return name


def _explain(mistakes: list[ErrorDetails], path: Path, document: Any) -> str:
    # A misspelt key also shows as a missing one; the spelling is the more useful message.
    mistake = next((m for m in mistakes if m["type"] == "extra_forbidden"), mistakes[0])
    place, node = str(path), document
    for step in mistake["loc"]:
        try:
            line, _ = node.lc.item(step) if isinstance(step, int) else node.lc.key(step)
            place, node = f"{path}, line {line + 1}", node[step]
        except (AttributeError, LookupError, TypeError):
            break
    key = ".".join(map(str, mistake["loc"]))
    if mistake["type"] == "extra_forbidden":
        near = difflib.get_close_matches(str(mistake["loc"][-1]).lower(), list(_keys()), n=1)
        hint = f"; did you mean {near[0]!r}?" if near and near[0] != mistake["loc"][-1] else "."
        return f"{place}: unknown key {key!r}{hint}"
    problem = mistake["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return f"{place}: {key + ': ' if key else ''}{problem}."


def _keys() -> Iterator[str]:
    schema = Policy.model_json_schema()
    yield "extends"
    for section in (schema, *schema["$defs"].values()):
        yield from section.get("properties", ())
