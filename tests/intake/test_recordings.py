import struct

from arbiter import read_recording, samples


def test_a_tag_that_is_not_utf8_does_not_stop_a_recording_from_being_read():
    plain, tags = samples.alarm(1), b"INFOINAM" + struct.pack("<I", 6) + b"caf\xe9\xff\0"
    body = plain[8:36] + b"LIST" + struct.pack("<I", len(tags)) + tags + plain[36:]
    assert read_recording(b"RIFF" + struct.pack("<I", len(body)) + body).seconds == 1
