"""Verdicts in one sentence, for a reader who has never heard of a logit."""

from collections.abc import Sequence

from arbiter.decision import Conflict, Outcome
from arbiter.evidence import Testimony

CLEAR = "the media is clear enough to overrule it"
OVERWHELMING = "the media is so clear that it overrules even this highly trusted source"
STANDOFF = "the source is highly trusted and the media is clear, so neither wins"
SOURCES_DIFFER = "the written sources disagree with each other, so the answer stands"
TIE_BROKEN = "the written sources disagree with each other, so the media decides"
NO_STATEMENT = "The written context makes no statement that the media could confirm or contradict."


def agreed(testimony: Testimony, shown: str, *, claimed: bool) -> str:
    """No passage stands against the media."""
    if testimony.flaw:
        return f"No conflict was found, although {testimony.flaw}."
    if claimed:
        return f'The written context and {_media(testimony)} both say "{shown}".'
    return f"The written context claims nothing that {_media(testimony)} contradicts."


def unmentioned(testimony: Testimony, shown: str) -> str:
    """The text is silent on something that a held tool does not expect."""
    return f'{_media(testimony).capitalize()} points to "{shown}", which no text mentions.'


def misread(testimony: Testimony, shown: str | None, unguarded: str) -> str:
    """The text agrees with the media, yet led the model astray."""
    return (
        f'The written context and {_media(testimony)} both say "{shown}", '
        f'but the model misread the text and answered "{unguarded}"; the answer follows the media.'
    )


def conflict(testimony: Testimony, shown: str, rival: Conflict, why: str, posed: str | None) -> str:
    """A passage stands against the media, and `why` settles it."""
    # Where nobody asked, a bare "no" would mean nothing to the reader.
    start = f'On "{posed}", the' if posed else "The"
    return (
        f'{start} text from {rival.source} says "{rival.claim}" '
        f'but {_media(testimony)} points to "{shown}"; {why}.'
    )


def too_weak(testimony: Testimony) -> str:
    """The media may not overrule."""
    return f"{testimony.flaw or 'the media is not clear enough'}, so the answer stands"


def trusted(rival: Conflict) -> str:
    """The policy lets the text win."""
    if rival.trust == "authoritative":
        return "the policy makes this source authoritative, so the text wins"
    return "the source is highly trusted and the media is weak evidence, so the text wins"


def backed_by(senior: Conflict) -> str:
    """A better source sides with the media."""
    return f"the more trusted {senior.source} agrees with the media, so the media wins"


def out_of_scope(testimony: Testimony) -> str:
    """The question is about something else."""
    noun = "picture" if testimony.modality == "image" else "recording"
    why = f" ({testimony.flaw})" if testimony.flaw else ""
    return f"The {noun} cannot answer this question{why}, so the answer stands."


def cannot_tell(testimony: Testimony) -> str:
    """A statement that nobody asked about gets the benefit of the doubt."""
    return f"{_media(testimony).capitalize()} neither bears this statement out nor contradicts it."


def unchecked(cause: str) -> str:
    """The check did not run."""
    return f"The check could not run: {cause.rstrip('.')}."


def by_gacl(outcome: Outcome, testimony: Testimony, shown: str, unguarded: str | None) -> str:
    """The paper's rule compares two answers and reads no claims."""
    if outcome is Outcome.AGREED:
        return f'The model answers "{shown}" with and without the written context.'
    ending = "the media wins" if outcome is Outcome.MEDIA_WINS else "too weakly to overrule it"
    return (
        f'With the written context the model answers "{unguarded}" '
        f'but {_media(testimony)} alone points to "{shown}"; {ending}.'
    )


def _media(testimony: Testimony) -> str:
    if testimony.modality == "image":
        return "the picture"
    if testimony.span is None:
        return "the recording"
    start, end = (f"{int(at) // 60}:{int(at) % 60:02}" for at in testimony.span)
    return f"the recording ({start} to {end})"


def unrepaired(reason: str, why: str) -> str:
    """A wrapped model did not side with the local witness, whose word alone is not enough."""
    return f"{reason.rpartition(';')[0]}; the wrapped model {why}, so it is not overruled."


def finding(conflicts: Sequence[str]) -> str:
    """What a model that was asked to compare is told."""
    found = " ".join(f"{reason.rpartition(';')[0]}." for reason in conflicts)
    return f"An independent check of the media found a discrepancy. {found}"


def released(reason: str, reviewer: str) -> str:
    """A person has dealt with this conflict already."""
    return f"{reason.rstrip('.')}, and {reviewer} has released it."
