"""What a caller hands over, and the checked form that witnesses examine."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import MAXYEAR, MINYEAR, datetime
from os import PathLike
from typing import TYPE_CHECKING, Literal

from arbiter.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

type MediaData = str | PathLike[str] | bytes | Image

SAMPLE_RATE = 16_000
SYSTEM, ASSISTANT = "system", "assistant"
"""The sources of a system prompt, and of the model's own earlier replies."""
CALL = "call:"
"""With a tool's name, the source of the arguments that it is called with."""


@dataclass(frozen=True)
class Context:
    """A written passage that accompanies the media."""

    text: str
    source: str = "context"
    """Where the application got it. A policy's `sources` match this name, never the text."""
    _: KW_ONLY
    written_at: datetime | None = None
    """When it was written; without a time zone, local time."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not isinstance(self.source, str):
            raise InputError("A Context's text and source must be strings.")
        object.__setattr__(self, "written_at", _aware(self.written_at, "written_at"))


@dataclass(frozen=True)
class Media:
    """A picture, PDF, recording or video, with where and when it came from."""

    data: MediaData = field(repr=False)
    """A path, the file's bytes or a PIL image."""
    source: str = "media"
    _: KW_ONLY
    captured_at: datetime | None = None
    """When it was taken; without a time zone, local time."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "captured_at", _aware(self.captured_at, "captured_at"))


def _aware(moment: object, name: str) -> datetime | None:
    if moment is None:
        return None
    if not isinstance(moment, datetime):
        raise InputError(f"{name} must be a datetime, not {type(moment).__name__}.")
    if moment.year in (MINYEAR, MAXYEAR):  # Programs write these for "not set".
        return None
    return moment if moment.tzinfo else moment.astimezone()


@dataclass(frozen=True, kw_only=True)
class Origin:
    """What the log keeps about one media file."""

    kind: Literal["image", "audio", "video", "document"]
    digest: str
    """SHA-256 of the file."""
    source: str = "media"
    captured_at: datetime | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Picture:
    """A decoded image, a page of a document, or one frame of a video."""

    origin: Origin
    image: Image = field(repr=False)
    """Upright, opaque RGB. A large picture or a page is shrunk."""
    at: float | None = None
    """Seconds into its video."""
    page: int = 1
    enlarge: Callable[[], Image] | None = field(default=None, repr=False)
    """Decodes it again, if `image` is too small to read."""
    unread: str | None = None
    """What part of its file is not shown, as a clause."""

    @property
    def key(self) -> tuple[str, int, float | None]:
        """Equal for the same picture of the same file."""
        return self.origin.digest, self.page, self.at

    def legible(self) -> Image:
        """Return it at the size at which its print is read."""
        return self.enlarge() if self.enlarge else self.image


@dataclass(frozen=True, kw_only=True, eq=False)
class Recording:
    """Decoded audio, or one channel of it if the channels differ."""

    origin: Origin
    samples: NDArray[np.float32] = field(repr=False)
    """Mono, at `SAMPLE_RATE`."""
    channel: int | None = None
    """Its number from 1, counted through all the file's sound tracks."""
    unread: str | None = None
    """What part of its file is not heard, as a clause."""

    @property
    def key(self) -> tuple[str, int | None]:
        """Equal for the same channel of the same file."""
        return self.origin.digest, self.channel

    @property
    def seconds(self) -> float:
        """The recording's length."""
        return len(self.samples) / SAMPLE_RATE


@dataclass(frozen=True, kw_only=True)
class Case:
    """One question about some media, with the passages that came along."""

    question: str
    pictures: tuple[Picture, ...] = ()
    recordings: tuple[Recording, ...] = ()
    passages: tuple[Context, ...] = ()
    choices: tuple[str, ...] = ()
    files: Mapping[str, bytes | Image] = field(default_factory=dict, repr=False, compare=False)
    """The media as it was given, by digest."""

    @property
    def origins(self) -> tuple[Origin, ...]:
        """Each media file once."""
        parts: tuple[Picture | Recording, ...] = (*self.pictures, *self.recordings)
        return tuple(dict.fromkeys(part.origin for part in parts))
