"""Which media each passage speaks of, so that a note on one photo is not held against another."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from arbiter.case import ASSISTANT, SYSTEM
from arbiter.claims.passages import is_structured
from arbiter.claims.sentences import sentences
from arbiter.intake.moments import Moments
from arbiter.intake.parts import Part

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_SOUND = "recording|clip|audio|call|voicemail"
_NOUN = rf"photo(?:graph)?|picture|image|screenshot|video|attachment|{_SOUND}"
_NUMBERED = re.compile(
    rf"\b(?:the )?(?P<ordinal>{'|'.join(_ORDINALS)}|last|\d\d?(?:st|nd|rd|th)) (?P<noun>{_NOUN})\b"
    rf"|\b(?P<label>{_NOUN}) #?(?P<number>\d\d?|(?-i:[A-H]))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Passage:
    """Text that is not the question, and the attachments that it speaks of."""

    part: Part
    text: str
    about: tuple[Part, ...]


@dataclass(frozen=True)
class Group:
    """Some media with every passage that speaks of just that media."""

    media: tuple[Part, ...]
    passages: tuple[Passage, ...]


def passages_of(
    texts: Sequence[tuple[Part, str]],
    attachments: Sequence[Part],
    order: Sequence[Part],
    tasks: Sequence[str],
    moments: Moments,
) -> list[Passage]:
    """Tie each text to its media: by a number in it, as a caption, or else by its moment."""
    # A task is no caption.
    notes = {part: "" if text in tasks else text for part, text in texts}
    captions = _captions(notes, attachments, order)
    passages = []
    for part, text in texts:
        # A system prompt is written anew for each call.
        current = moments.current(moments.last if part.source == SYSTEM else moments.of(part))
        about = captions.get(part) or _by_turn(part, current, moments)
        if len(attachments) == 1 or not _NUMBERED.search(text) or is_structured(text):
            passages.append(Passage(part, text, with_other_kinds(about, current)))
            continue
        stretches: dict[tuple[Part, ...], list[str]] = {}
        for sentence in sentences(text):
            about = numbered(sentence, part, attachments) or about  # "Photo 2:" heads what follows.
            stretches.setdefault(with_other_kinds(about, current), []).append(sentence)
        passages += [
            Passage(part, "\n".join(said) if len(stretches) > 1 else text, scope)
            for scope, said in stretches.items()
        ]
    return passages


def groups_of(
    passages: Iterable[Passage], asked_about: Sequence[Part] | None = None
) -> list[Group]:
    """Group the passages by their media, or by the part of `asked_about` that they speak of."""
    groups: dict[tuple[Part, ...], list[Passage]] = {}
    for passage in passages:
        if media := tuple(
            part for part in passage.about if asked_about is None or part in asked_about
        ):
            groups.setdefault(media, []).append(passage)
    return [Group(media, tuple(group)) for media, group in groups.items()]


def numbered(text: str, where: Part, attachments: Sequence[Part]) -> tuple[Part, ...]:
    """Return the attachments that `text` names as "the second photo" or "image 2"."""
    named = set()
    for found in _NUMBERED.finditer(text):
        noun, word = (found["noun"] or found["label"]).lower(), found["ordinal"] or found["number"]
        alike = [
            part
            for part in attachments
            if noun == "attachment" or part.is_audio == bool(re.fullmatch(_SOUND, noun))
        ]
        own = [part for part in alike if part.place[0] == where.place[0]]
        index = _index(word.lower())
        named.update((own if len(own) > max(index, 1) else alike)[index:][:1])
    return tuple(part for part in attachments if part in named)


def unnumbered(question: str) -> str:
    """Return the question as it is put to the one picture or recording that it names."""
    return _NUMBERED.sub(lambda found: f"the {(found['noun'] or found['label']).lower()}", question)


def with_other_kinds(about: Sequence[Part], current: Sequence[Part]) -> tuple[Part, ...]:
    """A photo's caption cannot be taken for a recording's, so recordings stay in its scope."""
    kinds = {part.is_audio for part in about}
    others = (part for part in current if part.is_audio not in kinds)
    return tuple(sorted((*about, *others), key=lambda part: part.place))


def _index(word: str) -> int:
    if word in _ORDINALS:
        return _ORDINALS.index(word)
    if word[0].isdigit():
        return max(0, int(word.rstrip("stndrh")) - 1)
    return -1 if word == "last" else ord(word) - ord("a")


def _by_turn(text: Part, current: tuple[Part, ...], moments: Moments) -> tuple[Part, ...]:
    """A reply speaks of the media that it followed; other text, of all that is current."""
    then = moments.current(moments.of(text) - 1) if text.source == ASSISTANT else ()
    earlier = [part for part in then if part.place < text.place]
    if not earlier:
        return current
    return tuple(part for part in earlier if part.place[0] == earlier[-1].place[0])


def _captions(
    texts: dict[Part, str], attachments: Sequence[Part], order: Sequence[Part]
) -> dict[Part, tuple[Part, ...]]:
    captions: dict[Part, tuple[Part, ...]] = {}
    known = {*texts, *attachments}
    kept = (part for part in order if part in known)
    for _, message in groupby(kept, lambda part: part.place[0]):
        runs = [tuple(run) for _, run in groupby(message, texts.__contains__)]
        captions.update(_captions_in(runs, texts))
    return captions


def _captions_in(
    runs: list[tuple[Part, ...]], texts: dict[Part, str]
) -> Iterator[tuple[Part, tuple[Part, ...]]]:
    """Pair a message's alternating runs of text and media."""
    media = tuple(part for run in runs for part in run if part not in texts)
    said = [" ".join(texts.get(part, "") for part in run).strip() for run in runs]
    side = _caption_side(said)
    for at, run in enumerate(runs):
        before, after = runs[at - 1] if at else (), runs[at + 1] if at + 1 < len(runs) else ()
        # Where captions may precede or follow, a note must contradict both its neighbours.
        both = (*before, *after) if before and after else media
        about = (after if side > 0 else before if side < 0 else both) or media
        yield from ((part, about) for part in run if part in texts)


def _caption_side(said: Sequence[str]) -> float:
    """Return above 0 if captions come before their media, and below 0 if after.

    With text at both ends, one end is a caption: the one more like the text in between.
    """
    between = set(re.findall(r"\w+|:", " ".join(said[1:-1]).lower()))

    def likeness(text: str) -> float:
        if not text:
            return -1
        own = set(re.findall(r"\w+|:", text.lower()))
        return len(own & between) / (len(own | between) or 1)

    return likeness(said[0]) - likeness(said[-1])
