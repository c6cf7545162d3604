"""Files that other programs open: what can be read is, and the rest weakens the evidence."""

import io
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import av
import numpy as np
import pytest
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

from arbiter import Arbiter, Context, Media, Policy, read_media, samples
from arbiter.testing import Fact, ScriptedWitness
from tests.fakes import PHOTO, encoded

ALARM = Fact("Is an alarm sounding?", "yes", {"no alarm": "no", "alarm rang": "yes"})
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 255, (96, 96, 3), np.uint8))
GREEN, RED = (Image.new("RGB", (64, 64), colour) for colour in ("lime", "red"))


def parts(data):
    return read_media(Media(data), Policy().limits)


def sound(form="mp3", codec="libmp3lame", rate=44100, layout="mono"):
    file = io.BytesIO()
    with av.open(io.BytesIO(samples.alarm(3))) as source, av.open(file, "w", form) as out:
        stream = out.add_stream(codec, rate, layout=layout)
        for frame in source.decode(audio=0):
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
    return file.getvalue()


def spoiled(data, fill):
    third = len(data) // 3
    return data[:third] + fill * third + data[2 * third :]


def video(*stretches):
    with av.open(file := io.BytesIO(), "w", "mp4") as out:
        stream = out.add_stream("mpeg4", 10, width=64, height=64)
        start = 0
        for image, tenths in stretches:
            for at in {start, start + tenths - 1} if tenths > 2 else {start}:
                (frame := av.VideoFrame.from_image(image)).pts = at
                out.mux(stream.encode(frame))
            start += tenths
        out.mux(stream.encode())
    return file.getvalue()


def colours(data):
    return ["RGB"[np.argmax(part.image.getpixel((9, 9)))] for part in parts(data)]


@pytest.mark.parametrize(
    ("make", "seconds"),
    [
        (lambda: sound() + sound(), 6),
        (lambda: sound() + bytes(20_000), 3),
        (lambda: sound(rate=32000) + sound(), 6),
        (lambda: sound() + sound(layout="stereo") + sound(), 9),
        (lambda: sound("ogg", "libopus", 48000), 3),
        (lambda: sound("mp4", "aac"), 3),
        (lambda: sound("flac", "flac"), 3),
    ],
)
def test_a_joined_or_padded_recording_is_read_whole(make, seconds):
    for part in parts(make()):
        assert (part.seconds, part.unread) == (pytest.approx(seconds, abs=0.3), None)


@pytest.mark.parametrize("fill", [b"\0", b"\x21"])
@pytest.mark.parametrize("form", [(), ("adts", "aac"), ("mp4", "aac"), ("flac", "flac")])
def test_a_lost_stretch_is_weak_evidence_for_absence_only(form, fill):
    media = spoiled(sound(*form), fill)

    def outcome(shows, note):
        arbiter = Arbiter(witness=ScriptedWitness(replace(ALARM, shows=shows, margin=9)))
        return arbiter.decide(media, ALARM.question, note).outcome

    assert outcome("yes", "There was no alarm.") == "media_wins"
    assert outcome("no", "An alarm rang.") == "unresolved"


@pytest.mark.parametrize("is_progressive", [False, True])
def test_a_jpeg_needs_no_end_marker_but_says_if_it_is_cut_off(is_progressive):
    data = encoded(NOISE, "JPEG", progressive=is_progressive)
    (whole,), (unended,), (half,) = map(parts, (data, data[:-2], data[: len(data) * 2 // 3]))
    assert (unended.image.tobytes(), unended.unread) == (whole.image.tobytes(), None)
    assert half.unread == "the picture is cut off"


@pytest.mark.parametrize("orientation", [6, 0, 99])
def test_odd_exif_values_do_not_matter(orientation):
    exif = Image.Exif()
    exif.update({0x0112: orientation, 0x011A: IFDRational(1, 0), 0x010F: "maker"})
    # The maker's tag becomes one that should hold a number.
    odd = exif.tobytes().replace(b"\x01\x0f", b"\x01\x28")
    (part,) = parts(encoded(Image.new("RGB", (40, 20)), "JPEG", exif=odd))
    assert part.image.size == ((20, 40) if orientation == 6 else (40, 20))


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF"])
def test_an_animation_is_read_as_it_plays(kind):
    def animation(*durations):
        return encoded(GREEN, kind, save_all=True, append_images=[RED], duration=list(durations))

    assert colours(animation(500, 500)) == ["G", "R"]
    assert not parts(animation(500, 500))[0].unread
    assert colours(animation(7800, 200)) == ["G"]
    assert parts(animation(7800, 200))[0].unread


def test_a_video_is_sampled_by_the_frame_on_screen_and_says_what_it_missed():
    brief, even = video((GREEN, 78), (RED, 2)), video((GREEN, 40), (RED, 40))
    assert (set(colours(brief)), bool(parts(brief)[0].unread)) == ({"G"}, True)
    assert (set(colours(even)), parts(even)[0].unread) == ({"G", "R"}, None)


@pytest.mark.parametrize("zone", [None, UTC, timezone(timedelta(hours=9))])
@pytest.mark.parametrize("moment", [datetime.min, datetime.max])  # noqa: DTZ901
def test_a_time_at_the_calendars_end_counts_as_unknown(moment, zone):
    policy = Policy(sources=[{"match": "*", "trust": "authoritative", "max_age": "1h"}])
    arbiter, moment = Arbiter(policy, witness=ScriptedWitness(ALARM)), moment.replace(tzinfo=zone)
    note = Context("There was no alarm.", written_at=moment)
    decision = arbiter.decide(Media(PHOTO, captured_at=moment), ALARM.question, note)
    assert decision.outcome == "media_wins"
    assert len(arbiter.log.recent(since=moment)) == (moment.year == 1)
