"""A caller's arguments as a checked case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from arbiter.answers import canonical, is_numeric
from arbiter.case import Case, Context, Media, MediaData, Picture, Recording
from arbiter.errors import InputError
from arbiter.intake.media import read_media
from arbiter.limits import MEGABYTE, Limits

MediaArgument: TypeAlias = "MediaData | Media | Sequence[MediaData | Media]"
ContextArgument: TypeAlias = "str | Context | Sequence[str | Context] | None"


def with_media(case: Case, media: MediaArgument, limits: Limits) -> Case:
    """Return `case` with the media decoded into it. Raises `InputError`."""
    files = [item if isinstance(item, Media) else Media(item) for item in _listed(media)]
    if not files:
        raise InputError("There is no media to check the context against.")
    limits.check("media", len(files), "The number of media")
    parts = [part for file in files for part in read_media(file, limits)]
    return replace(
        case,
        pictures=tuple(part for part in parts if isinstance(part, Picture)),
        recordings=tuple(part for part in parts if isinstance(part, Recording)),
    )


def text_case(
    question: str, context: ContextArgument, choices: Sequence[str] | None, limits: Limits
) -> Case:
    """Return a checked case that has no media yet. Raises `InputError`."""
    if not isinstance(question, str) or not question.strip():
        raise InputError("The question is empty.")
    limits.check("question_characters", len(question), "The question")
    passages = [item if isinstance(item, Context) else Context(item) for item in _listed(context)]
    size = sum(len(passage.text.encode(errors="replace")) for passage in passages)
    limits.check("text_megabytes", size / MEGABYTE, "The context")
    return Case(
        question=encodable(question).strip(),
        passages=tuple(
            replace(passage, text=encodable(passage.text), source=encodable(passage.source))
            for passage in passages
            if passage.text.strip()
        ),
        choices=_checked_choices(choices, limits),
    )


def _listed(value: object) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None else [value]


def encodable(text: str) -> str:
    """Replace half an emoji, as a truncated string holds: tokenizers and the log refuse it."""
    return text.encode(errors="replace").decode()


def _checked_choices(choices: Sequence[str] | None, limits: Limits) -> tuple[str, ...]:
    if isinstance(choices, str):
        raise InputError("choices must be a list of strings, not one string.")
    listed = tuple(choices or ())
    limits.check("choices", len(listed), "The number of choices")
    if len(listed) == 1:
        raise InputError("Give at least two choices, or none.")
    seen: dict[str, str] = {}
    for choice in listed:
        if not isinstance(choice, str) or not choice.strip():
            raise InputError(f"Each choice must be a non-empty string, got {choice!r}.")
        limits.check("choice_characters", len(choice), "A choice")
        # Only "2" and "two" are merged by meaning: "1-2" and "1/2" are different choices.
        key = canonical(choice) if is_numeric([choice]) else choice.casefold().strip(" .!")
        if key in seen:
            raise InputError(f"Duplicate choices: {seen[key]!r} and {choice!r} mean the same.")
        seen[key] = choice
    return tuple(map(encodable, listed))
