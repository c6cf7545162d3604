"""Putting things into the plain English that small models understand best."""

import re

_FLAG = re.compile(
    r"""[\s{"'*-]*(?:(?:is|has)[ _])?(?P<name>[^\W\d][\w -]{0,40}?)["']?\?? ?[:=] *["']?"""
    r"""(?:(?P<off>no|n|false|0|absent)|yes|y|true)["'},.;\s]*""",
    re.IGNORECASE,
)
_JSON_FIELD = re.compile(r'"([\w -]+)" ?: *"?([^"{}\[\],]*)"?')


def unflagged(statement: str) -> str:
    """Return a form's "Dog: no" as a sentence: the reader takes the name alone for a yes."""
    if not (flag := _FLAG.fullmatch(statement)):
        return statement
    name = flag["name"].replace("_", " ").lower()
    return f"There is no {name}." if flag["off"] else f"Yes, there is {one(name)}."


def unbracketed(statement: str) -> str:
    """Return the fields of some JSON as `name: value`."""
    if not _JSON_FIELD.match(statement.lstrip("{[ ")):
        return statement
    return "; ".join(f"{name}: {value.strip()}" for name, value in _JSON_FIELD.findall(statement))


def how_many(thing: str) -> str:
    """Return the question that counts a thing."""
    if thing == "person":
        thing = "people"
    elif not is_plural(thing):
        thing = re.sub(r"(s|sh|ch|x)s$", r"\1es", f"{thing}s")
    return f"How many {thing} are there in the picture?"


def is_plural(thing: str) -> bool:
    """Tell whether a noun is in the plural."""
    return thing in ("people", "children", "men", "women") or bool(re.search(r"[^sui]s$", thing))


def one(thing: str) -> str:
    """Return a noun with its article, if it needs one."""
    if is_plural(thing) or re.match(r"(?:an?|the) ", thing):
        return thing
    return f"{'an' if thing[0] in 'aeiou' else 'a'} {thing}"
