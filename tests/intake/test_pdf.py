"""PDFs and TIFFs as pages, and the files that are refused."""

import io
import zlib

import pytest
from PIL import Image

from arbiter import LimitError, Media, MediaError, UnsupportedError
from arbiter.intake.media import read_media
from arbiter.limits import Limits
from tests.documents import pdf


def raw_pdf(content, *, box=300, resources=b"", more=()):
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d %d]/Contents 4 0 R/Resources<<%s>>>>"
        % (box, box, resources),
        content,
        *more,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.7\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def stream(data, keys=b""):
    return b"<<%s/Length %d>>\nstream\n%s\nendstream" % (keys, len(data), data)


def inflating():
    packer, block = zlib.compressobj(1), b" " * 2**24
    once = b"".join(packer.compress(block) for _ in range(70)) + packer.flush()
    return raw_pdf(stream(zlib.compress(once), b"/Filter[/FlateDecode/FlateDecode]"))


def nested():
    form = b"/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>"
    forms = [stream(b"/X Do " * 10, form % (at + 1)) for at in range(5, 17)]
    return raw_pdf(stream(b"/X Do"), resources=b"/XObject<</X 5 0 R>>", more=forms)


def vast_picture():
    keys = b"/Subtype/Image/Width 60000/Height 60000/BitsPerComponent 8/ColorSpace/DeviceGray"
    return raw_pdf(stream(b"/X Do"), resources=b"/XObject<</X 5 0 R>>", more=[stream(b"0", keys)])


def test_every_page_is_a_picture_that_can_be_enlarged():
    pages = read_media(Media(pdf([["One"], ["Two"], ["Three"]])), Limits())
    assert [(page.page, page.origin.kind) for page in pages] == [(n, "document") for n in (1, 2, 3)]
    assert max(pages[0].image.size) < 600 < min(pages[0].legible().size)


def test_a_tiff_has_pages_too_and_the_same_limit():
    first, *more = (Image.new("RGB", (40, 40), colour) for colour in ("red", "blue"))
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=more)
    pages = read_media(Media(file.getvalue()), Limits())
    assert [page.legible().getpixel((0, 0)) for page in pages] == [(255, 0, 0), (0, 0, 255)]
    with pytest.raises(LimitError, match=r"limits\.pages"):
        read_media(Media(file.getvalue()), Limits(pages=1))


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: pdf([["Page"]] * 101), LimitError, r"limits\.pages is 100, got 101"),
        (lambda: pdf([["Page"]] * 3)[:-600], MediaError, "damaged PDF"),
        (lambda: b"%PDF-1.7\nnonsense\n%%EOF", MediaError, "damaged PDF"),
        (lambda: pdf([["Page"]], password="secret"), UnsupportedError, "encrypted PDF"),
        (lambda: raw_pdf(stream(b""), box=14_400), LimitError, "image_megapixels"),
        (vast_picture, LimitError, "image_megapixels"),
        (inflating, LimitError, "expands"),
        (nested, LimitError, "expands"),
    ],
)
def test_what_cannot_be_read_whole_is_refused_with_its_cause(make, error, words):
    with pytest.raises(error, match=words):
        read_media(Media(make()), Limits(page_seconds=2))
