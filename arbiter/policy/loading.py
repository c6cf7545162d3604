"""Policy files: finding, inheriting and explaining mistakes."""

import difflib
import json
import os
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from arbiter.errors import PolicyError
from arbiter.limits import MEGABYTE
from arbiter.policy.schema import Policy

_RULE_LISTS = ("sources", "distrust_media", "tools")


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
    path = _shipped()[str(name)] if is_shipped(name) else folder / os.path.expanduser(name)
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
        reader = YAML()
        reader.preserve_quotes = True
        document = reader.load(path.read_bytes())
    except OSError as error:
        raise PolicyError(f"{path} cannot be read: {error.strerror}.") from error
    except ReaderError as error:
        line = path.read_bytes()[: error.position].count(b"\n") + 1
        raise PolicyError(f"{path}, line {line}: not plain text; save the file as UTF-8.") from None
    except (YAMLError, ValueError, RecursionError, AssertionError) as error:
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
    ancestors: tuple[Path, ...] = ()
    if parent := document.get("extends"):
        inherited = _load(locate(str(parent), path.parent), (*descendants, path.resolve()))
        settings, ancestors = inherited.model_dump(exclude={"name", "description"}), inherited.files
    for key, value in document.items():
        if key == "extends" or (value is None and key in Policy.model_fields):
            continue
        if key == "models" and isinstance(value, dict):
            value = {role: _beside(path, name) for role, name in value.items()}
        inherited_value = settings.get(key)
        if key == "checks" and isinstance(value, list):
            former = {check["id"]: check for check in inherited_value or ()}
            own = [
                _merged(former.pop(str(c.get("id")), None), c) if isinstance(c, dict) else c
                for c in value
            ]
            settings[key] = [*own, *former.values()]
        else:
            settings[key] = _merged(inherited_value, value, key)
    try:
        policy = Policy.model_validate({"name": path.stem} | settings)
    except ValidationError as error:
        raise PolicyError(_explain(error.errors()[:20], path, document)) from None
    policy._text = (raw := path.read_bytes()).decode(json.detect_encoding(raw), "replace")
    policy._files = (path.absolute(), *ancestors)
    return policy


def _merged(inherited: Any, own: Any, key: object = None) -> Any:
    if isinstance(own, dict) and isinstance(inherited, dict):
        given = {
            name: value for name, value in own.items() if value is not None or name not in inherited
        }
        return inherited | {
            name: _merged(inherited.get(name), v, name) for name, v in given.items()
        }
    return [*own, *(inherited or ())] if key in _RULE_LISTS and isinstance(own, list) else own


def _beside(policy_file: Path, name: object) -> object:
    if isinstance(name, str) and name:
        path = policy_file.parent / os.path.expanduser(name)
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
        except AttributeError, LookupError, TypeError:
            break
    key = ".".join(map(str, mistake["loc"]))
    if mistake["type"] == "extra_forbidden":
        typed, keys = str(mistake["loc"][-1]), _keys_at(mistake["loc"][:-1])
        if near := difflib.get_close_matches(typed.lower(), keys, n=1, cutoff=0.5):
            return f"{place}: unknown key {key!r}; did you mean {near[0]!r}?"
        return f"{place}: unknown key {key!r}; the keys here are {', '.join(keys)}."
    if mistake["type"] == "invalid_key":
        return f"{place}: {key!r} is no key; write decimals with a point, not a comma."
    problem = mistake["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return f"{place}: {key + ': ' if key else ''}{problem}."


def json_schema() -> dict[str, Any]:
    """Return the JSON Schema of a policy file."""
    schema = Policy.model_json_schema()
    parent = {"type": "string", "description": "A shipped policy's name, or a path from this file."}
    schema["properties"] = {"extends": parent} | schema["properties"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema


def _keys_at(steps: tuple[int | str, ...]) -> list[str]:
    """Return the keys of the section that `steps` lead to."""
    section = schema = json_schema()
    for step in (step for step in steps if isinstance(step, str)):
        field = section["properties"].get(step, {})
        link = field.get("anyOf", [field.get("items", field)])[0].get("$ref", "")
        section = schema["$defs"].get(link.rpartition("/")[2], section)
    return list(section["properties"])
