import numpy as np
import pytest
from PIL import Image, ImageDraw

from arbiter import Media, Policy, read_media
from tests.fakes import encoded


def decoded(data):
    return read_media(Media(data), Policy().limits)[0].image


def half_dark():
    image = Image.new("RGB", (64, 32), "#c8c8c8")
    ImageDraw.Draw(image).rectangle((0, 0, 31, 31), fill="#282828")
    return image


def on_its_side():
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(half_dark().rotate(90, expand=True), "JPEG", exif=exif)


@pytest.mark.parametrize(
    "make",
    [
        on_its_side,
        lambda: encoded(half_dark().convert("CMYK"), "JPEG"),
        lambda: encoded(half_dark().convert("L")),
        lambda: encoded(Image.fromarray(np.asarray(half_dark().convert("L"), np.uint16) * 257)),
        lambda: encoded(half_dark(), "WEBP"),
        lambda: encoded(half_dark(), "GIF"),
        lambda: encoded(half_dark(), "HEIF"),
        lambda: encoded(half_dark(), "TIFF"),
        half_dark,
    ],
)
def test_every_form_of_a_picture_looks_the_same(make):
    image = decoded(make())
    assert (image.mode, image.size) == ("RGB", (64, 32))
    assert max(image.getpixel((8, 16))) < 60
    assert min(image.getpixel((56, 16))) > 180


@pytest.mark.parametrize("ink", ["black", "white"])
def test_ink_on_a_transparent_ground_stays_visible(ink):
    image = Image.new("RGBA", (64, 32))
    ImageDraw.Draw(image).text((4, 4), "Total", ink)
    darkest, lightest = decoded(encoded(image)).convert("L").getextrema()
    assert lightest - darkest > 200


def test_the_content_decides_the_kind_not_the_name(tmp_path):
    (tmp_path / "reçu du café.wav").write_bytes(encoded(half_dark()))
    assert decoded(tmp_path / "reçu du café.wav").size == (64, 32)


def test_the_callers_image_is_left_alone():
    image = Image.new("RGB", (4096, 64))
    assert (decoded(image).size, image.size) == ((2048, 32), (4096, 64))
