"""A block that holds a file: what it says it is, and its bytes or the address that they are at."""

import hashlib
import mimetypes
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from arbiter.errors import InputError, LimitError, MediaError, UnsupportedError
from arbiter.intake import data_urls
from arbiter.intake.images import header_of
from arbiter.limits import MEGABYTE, Limits

UNSEEN_HISTORY = {"type": "media", "unseen_history": True}
"""A block that stands for earlier turns which only the provider has."""

_STORED = re.compile(
    r"file_?id=|\w*ur[il]=(?:files/|s3://|gs://|https://generativelanguage\.googleapis\.com/)",
    re.IGNORECASE,
)
_PAYLOAD_KEYS = ("base64", "data", "bytes", "blob", "result", "file_data")
_ADDRESS_KEYS = ("url", "uri", "Uri")
MIME_KEYS = ("type", "mime_type", "mimeType", "media_type")

# These match media types.
_TEXT = re.compile(r"text/.*|application/(?:.*[+-])?(?:json|jsonl|ndjson|xml|yaml|toml|csv)")
_MAY_BE_MEDIA = re.compile(r"(?:image|audio|video)/.*|.*(?:pdf|octet-stream|ogg|mp4)|")
_NOT_DECODED = re.compile(
    r"image/(?:svg.*|.*icon)|audio/(?:x-)?(?:pcm|l\d|g711|\w+law|basic|raw).*"
)
_PAGE_STYLE = re.compile(r"image/(?:svg.*|.*icon)|.*(?:font|css|javascript|wasm).*")

_TEXT_SUFFIXES = (".md", ".log", ".yaml", ".yml", ".jsonl")  # Not every host's table has them.
_LONGEST_TEXT = Limits().text_megabytes * MEGABYTE
_HEADER = 4096
_ICON_EDGE = 64


class _Header(NamedTuple):
    size: tuple[int, int]
    is_photo: bool


@dataclass(frozen=True)
class Attachment:
    """A block that holds, or may hold, media. Nothing is decoded until `content` is called."""

    block: Mapping[str, Any] = field(repr=False)
    is_embedded: bool = False
    """Whether it was found within text, such as a fetched page, and not sent as a block."""

    @cached_property
    def media_type(self) -> str:
        """The type that it states, or that its name implies. Empty if neither says."""
        for label in self._labels:
            if "/" in label and not label.endswith("octet-stream"):
                return label
        named = dict(self._leaves)
        name = str(named.get("filename") or f"file.{named.get('format')}").lower()
        if name.startswith(("file.pcm", "file.g711")):
            return "audio/pcm"
        return "text/plain" if name.endswith(_TEXT_SUFFIXES) else _type_of_name(name)

    @cached_property
    def is_audio(self) -> bool:
        """Whether the block calls itself sound. Only its content can settle that."""
        return self._calls_itself("audio")

    @cached_property
    def fingerprint(self) -> int:
        """Equal, within this process, for blocks with the same payload."""
        return hash(self._payload or self._address)

    @cached_property
    def reference(self) -> str:
        """A digest that is the same in every process, for a file that cannot be decoded."""
        own = self._payload or sorted(map(str, self._leaves))
        return hashlib.sha256(repr(own).encode(errors="replace")).hexdigest()

    @property
    def screen_width(self) -> int | None:
        """The width of a picture that may be a screenshot: 0 if it is unknown, else None."""
        if not self._calls_itself("image", "screenshot"):
            return None
        if self._payload is None:
            return 0
        return self._header.size[0] if self._header and not self._header.is_photo else None

    @property
    def is_tiny(self) -> bool:
        """Whether it is a picture no larger than an icon."""
        return bool(self._header and max(self._header.size) <= _ICON_EDGE)

    @property
    def is_decoration(self) -> bool:
        """Whether it only styles the text that it stands in."""
        return self.is_embedded and bool(_PAGE_STYLE.fullmatch(self.media_type) or self.is_tiny)

    @cached_property
    def obstacle(self) -> str | None:
        """Why it cannot be examined although nothing is wrong with it, as a clause."""
        if self.block == UNSEEN_HISTORY:
            return "earlier turns are stored with the provider, out of sight"
        fields = (f"{key}={value}" for key, value in self._leaves if value)
        if self._payload is None and any(map(_STORED.match, fields)):
            return "an attachment is stored with the provider, out of sight"
        if self._is_text_file:
            return "a text file is too long, is not inline or holds no text"
        if _NOT_DECODED.fullmatch(self.media_type) or not _MAY_BE_MEDIA.fullmatch(self.media_type):
            return f"an attachment of the type {self.media_type} is not read"
        return None

    @property
    def text(self) -> str | None:
        """Its content, if it is a text file that came with the message."""
        if isinstance(given := dict(self._leaves).get("text"), str) and self._payload is None:
            return given
        if self._is_text_file and len(self._payload or "") < 2 * _LONGEST_TEXT:
            with suppress(MediaError):
                data = self.content()
                read = from_bytes(data).best() if len(data) <= _LONGEST_TEXT else None
                return None if read is None else str(read)
        return None

    def content(self, fetch: Callable[[str], bytes] | None = None) -> bytes:
        """Return the media's bytes. A path in a message is never opened."""
        if self._payload is not None:
            return data_urls.decoded(self._payload)
        if fetch and self._address:
            return fetch(self._address)
        raise MediaError(
            "A message holds media that Arbiter cannot read: give inline base64 or a web address, "
            "not a path."
        )

    def failure(self, error: InputError, *, is_own: bool) -> InputError | UnsupportedError:
        """Return what a failure to read it means. Only a picture or sound sent as such is owed."""
        is_owed = is_own and self._calls_itself("image", "screenshot", "audio", "malformed")
        if not self.is_embedded and (is_owed or isinstance(error, LimitError)):
            return error
        return UnsupportedError(str(error))

    @property
    def is_inline(self) -> bool:
        """Whether it carries its own content."""
        return self._payload is not None

    @property
    def is_encoded(self) -> bool:
        """Whether that content is plainly a file, and no short string that shares a key's name."""
        return data_urls.is_encoded(self._payload)

    @property
    def _is_text_file(self) -> bool:
        is_text = _TEXT.fullmatch(self.media_type) or "text-plain" in self._labels
        return bool(is_text) and not self.is_embedded

    def _calls_itself(self, *kinds: str) -> bool:
        return any(kind in label[:20] for label in self._labels for kind in kinds)

    @cached_property
    def _leaves(self) -> list[tuple[str, Any]]:
        return list(_leaves(self.block))

    @cached_property
    def _labels(self) -> list[str]:
        texts = [(key, value) for key, value in self._leaves if isinstance(value, str)]
        stated = [
            value[:100].partition(";")[0].strip().lower() for k, value in texts if k in MIME_KEYS
        ]
        return [*stated, *filter(None, (data_urls.stated_type(value) for _, value in texts))]

    @cached_property
    def _payload(self) -> str | bytes | None:
        for key, value in self._leaves:
            if isinstance(value, str) and data_urls.stated_type(value) is not None:
                return value
            if key in _PAYLOAD_KEYS and isinstance(value, str | bytes):
                return value
        return None

    @cached_property
    def _address(self) -> str | None:
        addresses = (str(value) for key, value in self._leaves if key.endswith(_ADDRESS_KEYS))
        return next(
            (a for a in addresses if a[:8].lower().startswith(("http://", "https://"))), None
        )

    @property
    def _header(self) -> _Header | None:
        return _header_in(self._payload[:_HEADER]) if self._payload else None


@lru_cache(1024)
def _header_in(opening: str | bytes) -> _Header | None:
    with suppress(MediaError):
        if image := header_of(data_urls.decoded(opening)):
            return _Header(image.size, "exif" in image.info)
    return None


def _type_of_name(name: str) -> str:
    return mimetypes.guess_type(f"file.{name.rpartition('.')[2]}")[0] or ""


def _leaves(node: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if not isinstance(value, Mapping):
            yield str(key), value
        elif key != "extras":
            yield from _leaves(value)
        elif "filename" in value:  # Where LangChain puts it.
            yield "filename", value["filename"]
