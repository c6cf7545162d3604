"""One file of a case, as a chat model is shown it."""

import base64
import io
from dataclasses import dataclass
from typing import Self

from arbiter.case import Case, Origin, Picture, Recording
from arbiter.claims.values import is_absence
from arbiter.evidence import Modality
from arbiter.intake.channels import mixed
from arbiter.intake.images import shrunk
from arbiter.samples import wav
from arbiter.witnesses.chat.completions import Json
from arbiter.witnesses.scenes.clarity import flaw_for
from arbiter.witnesses.sounds.clarity import dropout

# Past these, servers refuse a request or drop its end unseen.
_MOST_PAGES = 20
_MOST_MINUTES = 10


@dataclass(frozen=True)
class Medium:
    """A file's pictures and channels."""

    origin: Origin
    pictures: tuple[Picture, ...]
    recordings: tuple[Recording, ...]

    @classmethod
    def all_of(cls, case: Case) -> list[Self]:
        """Return each of a case's files once."""
        return [
            cls(
                origin,
                tuple(p for p in case.pictures if p.origin == origin),
                tuple(r for r in case.recordings if r.origin == origin),
            )
            for origin in {origin.digest: origin for origin in case.origins}.values()
        ]

    @property
    def key(self) -> tuple[str, bool, bool]:
        """A standing check may take only a video's frames, or only its sound."""
        return self.origin.digest, bool(self.pictures), bool(self.recordings)

    @property
    def modality(self) -> Modality:
        """What it is examined as."""
        if self.origin.kind == "document":
            return "print"
        return "image" if self.pictures else "audio"

    @property
    def obstacle(self) -> str | None:
        """Why it cannot be shown whole."""
        if len(self.pictures) > _MOST_PAGES:
            return f"a chat witness is shown at most {_MOST_PAGES} pages"
        if any(recording.seconds > 60 * _MOST_MINUTES for recording in self.recordings):
            return f"a chat witness is played at most {_MOST_MINUTES} minutes"
        return None

    def flaw(self, answer: str) -> str | None:
        """Return why it is weak evidence for an answer, however sure the model is."""
        if self.modality == "image":
            return flaw_for(answer, self.pictures)
        is_missed = self.recordings and is_absence(answer)
        return dropout(mixed([each.samples for each in self.recordings])) if is_missed else None

    def blocks(self) -> list[Json]:
        """Return it in the two formats that every server takes, without any metadata."""
        found: list[Json] = []
        for picture in self.pictures:
            image = shrunk(picture.legible()) if self.modality == "print" else picture.image
            image.save(file := io.BytesIO(), "JPEG", quality=92, comment=b"")
            url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
            found.append({"type": "image_url", "image_url": {"url": url}})
        if self.recordings:
            data = base64.b64encode(wav(mixed([each.samples for each in self.recordings]))).decode()
            found.append({"type": "input_audio", "input_audio": {"data": data, "format": "wav"}})
        return found
