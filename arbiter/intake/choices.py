"""The answers that a turn offers for its question, as `Options: a, b` or as lettered lines."""

import re

from arbiter.claims.values import canonical

_LONGEST = 4  # Words.
_INLINE = re.compile(
    r"(?:^|(?<=[.?!] )|\()(?:options|choices): *"
    r"(?P<list>[^\n]{3,2000}?)\)?(?:\.(?= (?-i:[A-Z]))|\.? *$)",
    re.IGNORECASE | re.MULTILINE,
)
_LINES = re.compile(
    r"(?:^(?i:options|choices): *\n|(?<=\?\n)(?=\(?[Aa][.)] ))"
    r"(?P<list>(?:(?:\(?[A-Za-z0-9][.)]|[-*]) [^\n]+(?:\n|$)){2,})",
    re.MULTILINE,
)


def listed_choices(text: str) -> tuple[tuple[str, ...], str]:
    """Return the choices, and the stretch of `text` that lists them."""
    if found := _LINES.search(text):
        choices = _distinct([line.partition(" ")[2] for line in found["list"].splitlines()])
    elif found := _INLINE.search(text):
        choices = split_choices(found["list"])
    return (choices, found[0]) if found and choices else ((), "")


def split_choices(listing: str) -> tuple[str, ...]:
    """Return the items of "a, b or c"; none if there is only one, or if one may be a clause."""
    names = re.split(r",? or |, | ?[/|;] ?", listing)
    return () if any(len(name.split()) > _LONGEST for name in names) else _distinct(names)


def _distinct(names: list[str]) -> tuple[str, ...]:
    cleaned = (name.strip(" \"'[].") for name in names)
    unique = tuple({canonical(name): name for name in cleaned if name}.values())
    return unique if len(unique) > 1 else ()
