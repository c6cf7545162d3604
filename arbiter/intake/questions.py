"""A user's turn split into what it asks and what it asserts."""

import re
from dataclasses import dataclass

from arbiter.claims.sentences import sentences
from arbiter.claims.values import canonical

_COMMAND = re.compile(
    r"(?:please )?(?:name|identify|count|tell|say|state|give|read|describe|check|confirm|verify|"
    r"list|classify|pick|choose|select|find|determine|let me know|what|which|who|how|where|"
    r"is|are|was|were|did|do|does|has|can)\b(?!:| not\b)",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(
    r"(?:please )?(?:(?:answer|reply|respond) (?:with|in|only|using|briefly|yes|as|by)\b"
    r"|give a (?:very )?(?:brief|short) answer)[^:]*$|yes or no\W*$",
    re.IGNORECASE,
)
_ASKING = r"(?:is|are|was|were|do|does|did|has|have|can|could|what|which|who|how|where)\b"
# "The log says it is shut, but is it?" asserts as well as asks; "In the first photo, ..." does not.
_ASSERTS_FIRST = re.compile(
    rf"(?!{_ASKING}|(?:in|on|at|for|of|from|looking)\b)(?:\S+ ){{2,}}?\S+?"
    rf"(?:,? (?:but|so) | ?[-\u2013\u2014]+ |[;:,] |\n)(?P<question>{_ASKING}.+)",
    re.IGNORECASE | re.DOTALL,
)
_ASSERTS_AFTER = re.compile(
    r"(?P<question>.+?),? (?:given that|now that|seeing that|since"
    r"|although|even though|because|considering) .+",
    re.IGNORECASE | re.DOTALL,
)
_INLINE_CHOICES = re.compile(
    r"\(?(?:(?:answer|reply|choose|pick)[\w ]{0,20} (?:one of|from)(?: these)?:?"
    r"|(?:options|choices):) *(?P<list>[^\n]{3,2000}?)\)?(?:\.(?= (?-i:[A-Z]))|\.? *$)",
    re.IGNORECASE | re.MULTILINE,
)
_LISTED_CHOICES = re.compile(
    r"(?:^(?i:options|choices): *\n|(?<=\?\n)(?=\(?[Aa][.)] ))"
    r"(?P<list>(?:(?:\(?[A-Za-z0-9][.)]|[-*]) [^\n]+(?:\n|$)){2,})",
    re.MULTILINE,
)
_OPEN_TASK = re.compile(
    r"(?:(?:can|could|would|will) you )?(?:please )?"
    r"(?:summari[sz]e|describe|handle|process|triage|review|assess|explain|write|draft|deal with"
    r"|look (?:at|into)|help|(?:check|verify|confirm) (?:this|the|my|these)(?: \w+){0,2}\W*$"
    r"|give (?:me |us )?an? (?:\w+ )?(?:summary|description|overview)|tell me about)\b"
    r"(?!.* (?:whether|if|how many|which|total|number)\b)",
    re.IGNORECASE,
)
# These end in a question mark, but assert or order rather than ask.
_NO_QUESTION = re.compile(
    r"(?:can|could|would|will) you (?:please )?+(?!(?:tell|say|see|hear|name|read|count"
    r"|spot|make out"
    r"|identify|find|list|give|let|check|confirm|verify|determine|establish|work out|recogni[sz]e"
    r"|detect|classify|pick|choose|select|look|listen|catch|extract|answer)\b).+"
    r"|.+, (?:right|correct|ok(?:ay)?|\w+n't (?:it|they|there))\?",
    re.IGNORECASE | re.DOTALL,
)
_CONFIRM_AND_ACT = re.compile(
    r"\b(?:confirm|verify|check) (?!whether|if).+ (?:and|then) ", re.IGNORECASE
)
_LABEL = re.compile(r"^(?:question|q): *", re.IGNORECASE)


@dataclass(frozen=True)
class Ask:
    """The questions in a turn, and the choices that it offers for the last one."""

    questions: tuple[str, ...]
    choices: tuple[str, ...]
    verbatim: tuple[str, ...]
    """The stretches of the turn that are not context."""


def find_questions(text: str) -> Ask:
    """Find the sentences that ask or, failing that, the last that commands."""
    choices, menu = _choices(text)
    parts = sentences(text.replace(menu, "\n") if menu else text)
    instructions = [part for part in parts if _INSTRUCTION.match(part) and "?" not in part]
    rest = [part for part in parts if part not in instructions]
    asked = [part for part in rest if is_question(part)]
    commands = (
        p for p in rest if _COMMAND.match(_LABEL.sub("", p)) and not _NO_QUESTION.fullmatch(p)
    )
    asked = asked or list(commands)[-1:]
    asked = [_without_assertions(part) for part in asked]
    pure = [part for part in asked if not _CONFIRM_AND_ACT.search(part)]
    return Ask(
        questions=tuple(dict.fromkeys(_LABEL.sub("", part) for part in asked)),
        choices=choices,
        verbatim=tuple(filter(None, (menu, *pure, *instructions))),
    )


def is_question(sentence: str) -> bool:
    """Tell whether a sentence asks for an answer, and so claims nothing."""
    return sentence.rstrip("\"')").endswith("?") and not _NO_QUESTION.fullmatch(sentence)


def is_open_task(question: str) -> bool:
    """Tell whether a request calls for prose or action, so that it has no short answer to check."""
    return bool(_OPEN_TASK.match(question))


def _without_assertions(sentence: str) -> str:
    found = _ASSERTS_FIRST.fullmatch(sentence) or _ASSERTS_AFTER.fullmatch(sentence)
    return found["question"] if found else sentence


def _choices(text: str) -> tuple[tuple[str, ...], str]:
    if found := _LISTED_CHOICES.search(text):
        names = [line.partition(" ")[2] for line in found["list"].splitlines()]
    elif found := _INLINE_CHOICES.search(text):
        names = re.split(r",? or |, | ?[/|;] ?", found["list"])
    else:
        return (), ""
    cleaned = (name.strip(" \"'[].") for name in names)
    unique = tuple({canonical(name): name for name in cleaned if name}.values())
    return (unique, found[0]) if len(unique) > 1 else ((), "")
