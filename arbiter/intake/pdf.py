"""A PDF as pictures of its pages, so that only what a person would see counts."""

import base64
import json
import subprocess
import sys
from pathlib import Path

from arbiter.errors import LimitError, MediaError, UnsupportedError
from arbiter.limits import Limits

HEADER = 1024
"""Viewers look for a PDF's first mark within this many bytes."""

_RENDERER = Path(__file__).with_name("pdf_renderer.py")


def is_pdf(content: bytes) -> bool:
    """Tell whether a file starts as a PDF does."""
    return b"%PDF-" in content[:HEADER]


def rendered_pages(content: bytes, name: str, limits: Limits) -> list[bytes]:
    """Return each page as a JPEG. A PDF that needs a password raises `UnsupportedError`."""
    _, mark, rest = content.rpartition(b"%%EOF")
    if not mark or b" obj" in rest:
        raise MediaError(f"{name} is a damaged PDF: its end is missing.")
    # PDFium cannot be interrupted, bounded in memory or shared by threads, so it gets a process.
    command = [sys.executable, "-P", str(_RENDERER), limits.model_dump_json()]
    done = subprocess.run(command, input=content, capture_output=True, check=False)
    pages = []
    for line in done.stdout.splitlines(keepends=True):
        match json.loads(line) if line.endswith(b"\n") else None:
            case ["page", encoded]:
                pages.append(base64.b64decode(encoded))
            case ["limit", limit, amount]:
                limits.check(limit, amount, name)
            case ["encrypted"]:
                raise UnsupportedError(f"{name} is an encrypted PDF, which needs a password.")
    if done.returncode < 0 or done.stderr.startswith(b"Timeout"):
        raise LimitError(
            f"{name} is past the limit: page {len(pages) + 1} expands to more than a gigabyte, "
            f"or takes longer to draw than limits.page_seconds, which is {limits.page_seconds:g}."
        )
    if done.returncode or not pages:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise MediaError(f"{name} is a damaged PDF: {cause.partition(': ')[2] or 'it is empty.'}")
    return pages
