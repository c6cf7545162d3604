"""A caller's arguments as a checked case."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arbiter.case import Case, Context, Media, MediaData, Picture, Recording
from arbiter.claims.values import canonical, is_numeric
from arbiter.errors import InputError
from arbiter.intake.media import Decoded, decode
from arbiter.limits import MEGABYTE, Limits
from arbiter.support.text import encodable

type MediaArgument = MediaData | Media | Sequence[MediaData | Media]
type ContextArgument = str | Context | Sequence[str | Context] | None


def with_media(case: Case, media: MediaArgument, limits: Limits) -> Case:
    """Return `case` with the media decoded into it. Raises `InputError`."""
    files = [item if isinstance(item, Media) else Media(item) for item in _listed(media)]
    if not files:
        raise InputError("There is no media to check the context against.")
    limits.check("media", len(files), "The number of media")
    return with_decoded(case, [decode(file, limits) for file in files])


def with_decoded(case: Case, decoded: Sequence[Decoded]) -> Case:
    """Return `case` with these files in it."""
    parts = [part for each in decoded for part in each.parts]
    return replace(
        case,
        files={each.parts[0].origin.digest: each.file for each in decoded},
        pictures=tuple(part for part in parts if isinstance(part, Picture)),
        recordings=tuple(part for part in parts if isinstance(part, Recording)),
    )


def references_to(media: MediaArgument) -> list[str]:
    """Return a digest of each file as it was given, without reading it."""
    given = (item.data if isinstance(item, Media) else item for item in _listed(media))
    return [hashlib.sha256(repr(data).encode(errors="replace")).hexdigest() for data in given]


def text_case(
    question: str, context: ContextArgument, choices: Sequence[str] | None, limits: Limits
) -> Case:
    """Return a checked case that has no media yet. Raises `InputError`."""
    if not isinstance(question, str) or not question.strip():
        raise InputError("The question is empty.")
    limits.check("question_characters", len(question), "The question")
    return Case(
        question=encodable(question).strip(),
        passages=checked_passages(context, limits),
        choices=_checked_choices(choices, limits),
    )


def checked_passages(context: ContextArgument, limits: Limits) -> tuple[Context, ...]:
    """Return the passages that are not blank. Raises `InputError`."""
    passages = [item if isinstance(item, Context) else Context(item) for item in _listed(context)]
    size = sum(len(passage.text.encode(errors="replace")) for passage in passages)
    limits.check("text_megabytes", size / MEGABYTE, "The context")
    return tuple(
        replace(passage, text=encodable(passage.text), source=encodable(passage.source))
        for passage in passages
        if passage.text.strip()
    )


def _listed(value: object) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None else [value]


def _checked_choices(choices: Sequence[str] | None, limits: Limits) -> tuple[str, ...]:
    if isinstance(choices, str):
        raise InputError("choices must be a list of strings, not one string.")
    listed = tuple(choices or ())
    limits.check("choices", len(listed), "The number of choices")
    if len(listed) == 1:
        raise InputError("Give at least two choices, or none.")
    seen: dict[str, int] = {}
    for place, choice in enumerate(listed, 1):
        if not isinstance(choice, str) or not choice.strip():
            raise InputError(f"Each choice must be a non-empty string; number {place} is not.")
        limits.check("choice_characters", len(choice), "A choice")
        # Only "2" and "two" are merged by meaning: "1-2" and "1/2" are different choices.
        key = canonical(choice) if is_numeric([choice]) else choice.casefold().strip(" .!")
        if key in seen:
            raise InputError(f"Duplicate choices: numbers {seen[key]} and {place} mean the same.")
        seen[key] = place
    return tuple(map(encodable, listed))
