"""How a question is put to a small model. The form matters more than the model's size."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from arbiter.claims.values import YES_NO, asks_yes_no, canonical, is_numeric, is_yes_no

_NUMBER_WORDS = (
    "Zero",
    "One",
    "Two",
    "Three",
    "Four",
    "Five",
    "Six",
    "Seven",
    "Eight",
    "Nine",
    "Ten",
)


@dataclass(frozen=True)
class Phrasing:
    """A question with its answering instruction, and the replies that count for each candidate."""

    text: str
    replies: tuple[tuple[str, ...], ...] = ()
    must_end: bool = False
    """Whether a reply counts only if nothing more follows it."""

    def after(self, context: str) -> str:
        """Return the prompt with `context` in front."""
        return f"{context}\n{self.text}" if context else self.text


def brief(question: str, candidates: Sequence[str] = ()) -> Phrasing:
    """Ask for the answer in the model's own words."""
    spelt = [canonical(candidate) for candidate in candidates]
    nested = any(a != b and b.startswith(a) for a in spelt for b in spelt)
    instruction = "Give a very brief answer."
    # Only when the question does not itself say what kind of answer it wants.
    if is_yes_no(candidates) and not (asks_yes_no(question) and question.endswith("?")):
        instruction = "Answer yes or no."
    elif candidates and is_numeric(candidates) and "how many" not in question.casefold():
        instruction = "Answer with a number."
    return Phrasing(
        f"{question}\n{instruction}",
        tuple(tuple(_spellings(candidate)) for candidate in candidates),
        must_end=nested or is_numeric(candidates),
    )


def yes_or_no(question: str) -> Phrasing:
    """Ask for a yes or a no outright."""
    return Phrasing(f"{question}\nAnswer yes or no.", tuple(tuple(_spellings(a)) for a in YES_NO))


def phrasings(question: str, candidates: Sequence[str], *, listed: bool) -> list[Phrasing]:
    """Return the main phrasing and, for `listed` named choices, a second one to average with.

    Letters suffer from position bias and bare names from word frequency; their errors differ.
    """
    plain = is_yes_no(candidates) or is_numeric(candidates)
    if plain or not listed or len(candidates) > len(ascii_uppercase):
        return [brief(question, candidates)]
    letters = ascii_uppercase[: len(candidates)]
    menu = "\n".join(f"{letter}. {name}" for letter, name in zip(letters, candidates, strict=True))
    lettered = f"{question}\nChoices:\n{menu}\nAnswer with the letter."
    return [Phrasing(lettered, tuple((letter,) for letter in letters)), brief(question, candidates)]


def _spellings(candidate: str) -> list[str]:
    plain, text = canonical(candidate), candidate.strip()
    if plain in ("yes", "no"):
        return [plain, plain.capitalize()]
    if plain.isdecimal() and len(plain) < 3:
        return [plain, *_NUMBER_WORDS[int(plain) : int(plain) + 1]]
    forms = [text, text[0].upper() + text[1:], text.lstrip("$€£") or text]
    return list(dict.fromkeys(forms))
