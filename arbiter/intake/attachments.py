"""A block that holds media: its bytes, or the address that they are at."""

import base64
import binascii
import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from arbiter.errors import MediaError
from arbiter.intake.images import screen_width

UNSEEN_HISTORY = {"type": "media", "unseen_history": True}
"""A block that stands for earlier turns which only the provider has."""

_DATA_URL = re.compile(r"data:[\w.+-]*/?[\w.+-]*[;,]")
_ENCODED = re.compile(r"(?:data:[^,\s]*,)?[A-Za-z0-9+/=_-]{80,}")
_STORED = re.compile(
    r"file_?id=|\w*ur[il]=(?:files/|s3://|gs://|https://generativelanguage\.googleapis\.com/)",
    re.IGNORECASE,
)
_HEADER = 4096
_PAYLOAD_KEYS = ("base64", "data", "bytes", "blob", "result", "file_data")
_ADDRESS_KEYS = ("url", "uri", "Uri")
MIME_KEYS = ("type", "mime_type", "mimeType", "media_type")


@dataclass(frozen=True)
class Attachment:
    """A block that holds, or may hold, media. Nothing is decoded until `content` is called."""

    block: Mapping[str, Any] = field(repr=False)

    @cached_property
    def is_audio(self) -> bool:
        """Whether the block calls itself sound. Only its content can settle that."""
        return any("audio" in label for label in _type_labels(self.block))

    @cached_property
    def fingerprint(self) -> int:
        """Equal, within this process, for blocks with the same payload."""
        return hash(_payload(self.block) or _address(self.block))

    @cached_property
    def reference(self) -> str:
        """A digest that is the same in every process, for a file that cannot be decoded."""
        own = _payload(self.block) or sorted(map(str, _leaves(self.block)))
        return hashlib.sha256(repr(own).encode(errors="replace")).hexdigest()

    @cached_property
    def screen_width(self) -> int | None:
        """The width of a picture that may be a screenshot: 0 if it is unknown, else None."""
        if not any("image" in label or "screenshot" in label for label in _type_labels(self.block)):
            return None
        payload = _payload(self.block)
        with suppress(MediaError):
            return screen_width(_decoded(payload[:_HEADER])) if payload else 0
        return None

    @cached_property
    def obstacle(self) -> str | None:
        """Why it cannot be examined although nothing is wrong with it, as a clause."""
        if self.block == UNSEEN_HISTORY:
            return "earlier turns are stored with the provider, out of sight"
        fields = (f"{key}={value}" for key, value in _leaves(self.block) if value)
        if _payload(self.block) is None and any(map(_STORED.match, fields)):
            return "an attachment is stored with the provider, out of sight"
        return None

    def content(self, fetch: Callable[[str], bytes] | None = None) -> bytes:
        """Return the media's bytes. A path in a message is never opened."""
        if (payload := _payload(self.block)) is not None:
            return _decoded(payload)
        if fetch and (address := _address(self.block)):
            return fetch(address)
        raise MediaError(
            "A message holds media that Arbiter cannot read: give inline base64 or a web address, "
            "not a path."
        )


def document_text(block: Mapping[str, Any]) -> str | None:
    """Return the text of an inline plain-text file."""
    if any(
        label.startswith(("text/", "text-plain", "data:text/")) for label in _type_labels(block)
    ):
        with suppress(MediaError):  # As an attachment it fails again, under the policy's on_error.
            return Attachment(block).content().decode(errors="replace")
    return None


def is_encoded(value: object) -> bool:
    """Tell whether a value is bytes or base64, and so never text."""
    return isinstance(value, bytes) or bool(isinstance(value, str) and _ENCODED.fullmatch(value))


def is_inline(node: Mapping[str, Any]) -> bool:
    """Tell whether a block carries its own content."""
    return is_encoded(_payload(node))


def _decoded(payload: str | bytes) -> bytes:
    try:
        return payload if isinstance(payload, bytes) else base64.b64decode(payload + "==", b"-_")
    except (binascii.Error, ValueError):
        raise MediaError("A message holds media that is not valid base64.") from None


def _leaves(node: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if not isinstance(value, Mapping):
            yield key, value
        elif key != "extras":
            yield from _leaves(value)


def _type_labels(block: Mapping[str, Any]) -> list[str]:
    labels = ((key, value) for key, value in _leaves(block) if isinstance(value, str))
    return [value[:20] for key, value in labels if key in MIME_KEYS or _DATA_URL.match(value)]


def _payload(block: Mapping[str, Any]) -> str | bytes | None:
    for key, value in _leaves(block):
        if isinstance(value, str) and _DATA_URL.match(value):
            return value.partition(",")[2]
        if key in _PAYLOAD_KEYS and isinstance(value, str | bytes):
            return value
    return None


def _address(block: Mapping[str, Any]) -> str | None:
    addresses = (str(value) for key, value in _leaves(block) if key.endswith(_ADDRESS_KEYS))
    return next((a for a in addresses if a.lower().startswith(("http://", "https://"))), None)
