"""Putting things into the plain English that small models understand best."""

import re

from arbiter.claims.sentences import content_words, coverage
from arbiter.claims.values import words

_FLAG = re.compile(
    r"""[\s{"'*-]*(?:(?:is|has)[ _])?(?P<name>[^\W\d][\w -]{0,40}?)["']?\?? ?[:=] *["']?"""
    r"""(?:(?P<off>no|n|false|0|absent)|yes|y|true)["'},.;\s]*""",
    re.IGNORECASE,
)
_PRESENCE = content_words(
    "present visible audible seen heard detected found site photo picture image frame recording"
)
_JSON_FIELD = re.compile(r'"([\w -]+)" ?: *"?([^"{}\[\],]*)"?')
# Not a word that negates, or that singles out one sound of several: no detector can tell those.
_WORD = (
    r"(?!(?:the|an?|no|not|never|to|stop|quit|cease|finish"
    r"|first|second|third|last|next|other|same|wrong|right|correct)\b)[\w'-]+"
)
_WHERE = "(?:in|at|on|inside|outside|near|by)"
_ASKS_IF_IT_SOUNDS = re.compile(
    r"(?:is|are|was|were|did|does|has|have) "
    rf"(?P<thing>(?:the|an?|any|our) (?:{_WORD} ){{0,2}}?(?P<noun>{_WORD})"
    rf"(?: {_WHERE}(?: the| our)?(?: {_WORD}){{1,2}})?)"
    r" (?:go(?:ing|ne)? off|sound(?:ing|ed)?|ring(?:ing)?|(?:been )?triggered)\??",
    re.IGNORECASE,
)


def sounding_thing(question: str, names: str) -> str | None:
    """Return a phrase such as "the alarm in the hall", if `question` asks only whether it sounds.

    Its noun must be among `names`.
    """
    asked = _ASKS_IF_IT_SOUNDS.fullmatch(question)
    return asked["thing"] if asked and coverage(words(asked["noun"]), names) == 1 else None


def as_asked(statement: str, question: str) -> str:
    """Name a bare "the alarm" as the question does: the reader would take it for another one."""
    if not (asked := _ASKS_IF_IT_SOUNDS.fullmatch(question)):
        return statement
    bare = rf"\b(the|an?|no) {re.escape(asked['noun'])}\b(?! {_WHERE}\b)"
    named = asked["thing"].split(maxsplit=1)[1]
    return re.sub(bare, lambda found: f"{found[1]} {named}", statement, flags=re.IGNORECASE)


def unflagged(statement: str, question: str = "") -> str:
    """Return a form's "Dog: no" as a sentence: the reader takes the name alone for a yes.

    Its name must be one thing, or in the question's words: "Dog injured: no" denies no dog.
    """
    if not (flag := _FLAG.fullmatch(statement)):
        return statement
    name = flag["name"].replace("_", " ").lower()
    named = content_words(name, _PRESENCE)
    if not (coverage(named, question) == 1 if question else len(named) == 1):
        return statement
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
