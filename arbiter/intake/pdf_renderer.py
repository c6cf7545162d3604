"""A program that draws the PDF on its standard input, and writes a line of JSON for each page."""

import base64
import faulthandler
import io
import json
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress

import pypdfium2 as pdfium

_MEMORY = 1 << 30
_SCALE = 200 / 72  # Pixels for a point.
_LONGEST = 65_000  # A JPEG can be no longer.
_NARROWEST, _WIDEST = 900, 2400  # A scanner may call a pixel a point, or a page an inch.


def _allow(seconds: float) -> None:
    """End the process after that much work or, on Windows, that much time."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _lines(content: bytes, limits: Mapping[str, float]) -> Iterator[list[object]]:
    _allow(limits["page_seconds"])
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code not in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise
        yield ["encrypted"]
        return
    if len(document) > limits["pages"]:
        yield ["limit", "pages", len(document)]
        return
    document.init_forms()
    for page in document:
        with closing(page):
            short, long = sorted(page.get_size())
            scale = min(max(_SCALE, _NARROWEST / short), _WIDEST / short, _LONGEST / long)
            if (size := short * long * max(1, scale) ** 2 / 1e6) > limits["image_megapixels"]:
                yield ["limit", "image_megapixels", size]
                return
            # PDFium leaves out a picture that it has no memory for, and says nothing.
            for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
                width, height = image.get_px_size()
                if width * height / 1e6 > limits["image_megapixels"]:
                    yield ["limit", "image_megapixels", width * height / 1e6]
                    return
            page.render(scale).to_pil().save(file := io.BytesIO(), "JPEG", quality=90)
        yield ["page", base64.b64encode(file.getvalue()).decode()]
        _allow(limits["page_seconds"])


if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # The host's own limit is lower, or macOS allows none.
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    for line in _lines(sys.stdin.buffer.read(), json.loads(sys.argv[1])):
        print(json.dumps(line), flush=True)
