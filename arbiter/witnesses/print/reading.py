"""What the print says of one value or statement, and the account that the gate gets of it."""

from dataclasses import dataclass

from arbiter.evidence import Scores, Testimony
from arbiter.witnesses.print.document import Row

CLEAR, PLAIN = 3.0, 6.0
"""Log-odds that overrule an ordinary source, and a highly trusted one."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The print's answer. With no arguments, it settles nothing."""

    odds: float = 0.0
    """For the claim if it is positive, and against it if it is negative."""
    row: Row | None = None
    rival: str | None = None
    """What is printed in the claimed value's place."""
    is_misplaced: bool = False
    """Whether the claimed value is printed, in another role."""
    flaw: str | None = None

    def account(self, support: Scores, media: tuple[str, ...]) -> Testimony:
        """Return it as testimony, given all the media that was read."""
        return Testimony(
            modality="print",
            branches={"reference": support},
            support=support,
            media=(self.row.digest,) if self.row else media,
            flaw=self.flaw,
            observed=self.row.text if self.row else None,
            page=self.row.page if self.row else None,
            box=self.row.box if self.row else None,
        )
