"""Data URLs in every legal spelling, and other base64 that stands in text."""

import base64
import binascii
import re
from urllib.parse import unquote_to_bytes

from arbiter.errors import MediaError

_TYPE = r"[\w.+-]+\\?/[\w.+-]+"
_DIGIT = r"[A-Za-z0-9+/=_-]"
_IN_LINE = rf"(?:{_DIGIT}|\\/)"
_BREAK = r"(?:\r?\n|(?:\\r)?\\n)[ \t]*"
_BASE64_HEADER = rf"data: ?(?P<type>{_TYPE})?(?:;[^;\n<>]{{1,120}}){{0,5}}?; ?base64 ?,"
# A last, shorter line is told from the prose that follows by being one word.
_LAST_LINE = rf"(?:(?<!=){_BREAK}{_IN_LINE}++(?! ?\w|[.,:]))?"
_FULL_LINE = rf"{_IN_LINE}{{60,100}}+(?!{_DIGIT}|%|\\[/u])"
_WRAPPED = rf"(?:{_IN_LINE}{{0,59}}+{_BREAK})?{_FULL_LINE}(?:{_BREAK}{_FULL_LINE})*+{_LAST_LINE}"
_UNBROKEN = rf"(?:{_DIGIT}++|%[0-9a-f]{{2}}|\\/|\\u00[23][bdf])*+"
_HEADER = re.compile(rf"{_BASE64_HEADER}|data:(?P<plain>{_TYPE})?(?:;[^,]{{0,200}})?,", re.I)
_ESCAPE = re.compile(r"\\(?:[rn]|u00([0-9a-f]{2}))", re.I)
_WHOLE = re.compile(rf"{_DIGIT}{{80,}}+")

ENCODED = re.compile(
    rf"{_BASE64_HEADER}(?:{_WRAPPED}|{_UNBROKEN})"
    r"""|data:(?:(?:image|audio|video)\\?/|application\\?/pdf)[^,\s]{0,200},[^\s"'<>)]*+"""
    rf"|(?<!{_DIGIT})(?:{_DIGIT}{{200,}}+|{_FULL_LINE}(?:{_BREAK}{_FULL_LINE}){{2,}}+{_LAST_LINE})",
    re.I,
)
"""Matches what is never prose."""


def is_encoded(value: object) -> bool:
    """Tell whether a whole value is bytes, base64 or a data URL."""
    if isinstance(value, str):
        return bool(_WHOLE.fullmatch(value) or ENCODED.fullmatch(value))
    return isinstance(value, bytes)


def stated_type(text: str) -> str | None:
    """Return a data URL's media type, which may be empty, or None if `text` is no data URL."""
    found = _HEADER.match(text)
    return (found["type"] or found["plain"] or "").replace("\\", "").lower() if found else None


def decoded(payload: str | bytes) -> bytes:
    """Return the bytes of a data URL or of base64."""
    if isinstance(payload, bytes):
        return payload
    header = _HEADER.match(payload)
    text = payload[header.end() if header else 0 :]
    if header and not header[0].rstrip(" ,").lower().endswith("base64"):
        return unquote_to_bytes(text.encode(errors="replace"))
    if "\\" in text:
        text = _ESCAPE.sub(lambda found: f"%{found[1]}" if found[1] else "", text)
    try:
        digits = unquote_to_bytes(text.encode("ascii")).translate(None, b"\\= \t\r\n")
        # One digit is less than a byte, and is left over only where the text was cut off.
        return base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==", b"-_")
    except binascii.Error, ValueError:
        raise MediaError("A message holds media that is not valid base64.") from None
