"""A stretch of a passage that may be a claim."""

from dataclasses import dataclass

WITHDRAWN = "[withdrawn]"


@dataclass(frozen=True, kw_only=True)
class Statement:
    """A sentence, clause, field or table row."""

    start: int
    quote: str
    """The passage's exact characters, from `start` on."""
    wording: str
    """What the models read: the quote without markup, and a field with its name."""
    headings: tuple[str, ...] = ()
    """The headings, tags and labels that it stands under, the outermost first."""
    sentence: str | None = None
    """The wording of the whole, if this is one clause of a report."""
    item: str | None = None
    """What a figure describes, in a list of several things."""
    blank: str = ""
    """What takes the quote's place if it is withdrawn. A field leaves its record well formed."""

    @property
    def is_datum(self) -> bool:
        """Whether a program wrote it as a name and a short value, which cannot be a request."""
        _, colon, value = self.wording.rpartition(": ")
        is_structured = bool(self.blank) or "=" in self.quote or "_" in self.quote
        return is_structured and bool(colon) and value.count(" ") < 4

    @property
    def end(self) -> int:
        """Where the quote ends in the passage."""
        return self.start + len(self.quote)


def field_wording(name: str, value: str) -> str:
    """Return a field as words: `door_state` and `OPEN` give "door state: OPEN"."""
    spaced = "".join(
        f" {letter.lower()}" if before.islower() and letter.isupper() else letter
        for before, letter in zip(f" {name}", name, strict=False)
    )
    name = " ".join(spaced.replace("_", " ").split())
    value = {"true": "yes", "false": "no"}.get(value.casefold(), " ".join(value.split()))
    return f"{name}: {value}" if name else value
