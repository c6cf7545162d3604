"""Text in a form that tokenizers and databases take."""

import unicodedata


def encodable(text: str) -> str:
    """Replace NUL, and the half emoji of a truncated string: tokenizers or the log refuse them."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def label(text: str) -> str:
    """Return a subject or caller in one spelling of its accents, with no space around it."""
    return unicodedata.normalize("NFC", encodable(text)).strip()
