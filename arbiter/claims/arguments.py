"""A tool call's arguments as a passage, and the statements that each one makes in it."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from arbiter.claims.passages import statements
from arbiter.claims.statement import Statement

type Path = tuple[str, ...]

_MOST_WORDS = 4


@dataclass(frozen=True)
class Argument:
    """One value that a tool is called with."""

    path: Path
    """Its name, after those of the objects that it is in."""
    value: str
    statements: list[Statement] = field(default_factory=list)


def arguments_of(given: Any, is_wanted: Callable[[Path, str], bool]) -> tuple[str, list[Argument]]:
    """Return the wanted arguments as JSON, and one by one. Empty ones claim nothing."""
    kept = _kept(given if isinstance(given, dict) else {"input": given}, (), is_wanted) or {}
    text, found = json.dumps(kept, ensure_ascii=False, indent=0), list(_each(kept, ()))
    lines = text.split("\n")  # Each value has one to itself.
    starts = zip(accumulate((len(line) + 1 for line in lines), initial=0), lines, strict=False)
    of_values = [start for start, line in starts if line.rstrip(",")[-1] not in "{}[]"]
    for statement in statements(text) if found else ():
        found[bisect_right(of_values, statement.start) - 1].statements.append(statement)
    return text, found


def is_free_text(value: str) -> bool:
    """Tell a message that the model wrote from a name, most of whose words have capitals."""
    words = value.split()
    return len(words) > _MOST_WORDS and sum(map(str.islower, words)) > len(words) / 2


def _kept(node: Any, path: Path, is_wanted: Callable[[Path, str], bool]) -> Any:
    if isinstance(node, dict):
        inner = {name: _kept(value, (*path, name), is_wanted) for name, value in node.items()}
        return {name: value for name, value in inner.items() if value is not None} or None
    if isinstance(node, list):
        return [
            kept for value in node if (kept := _kept(value, path, is_wanted)) is not None
        ] or None
    return node if node is not None and str(node).strip() and is_wanted(path, str(node)) else None


def _each(node: Any, path: Path) -> Iterator[Argument]:
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _each(value, (*path, name))
    elif isinstance(node, list):
        for value in node:
            yield from _each(value, path)
    else:
        yield Argument(path, str(node).replace("_", " "))
