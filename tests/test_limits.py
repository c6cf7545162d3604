"""Each limit, just past it, in a process with capped memory and processor time."""

import subprocess
import sys

SCRIPT = """
import resource, struct, zlib
from arbiter import Arbiter, InputError, load_policy, samples
from arbiter.intake import recordings
from arbiter.testing import ScriptedWitness

def sparse(name, head, size):
    with open(name, "wb") as file:
        file.write(head)
        file.truncate(size)
    return name

def png(width, height):
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    return photo[:12] + header + struct.pack(">I", zlib.crc32(header)) + photo[33:]

def wav(rate, size):
    form = struct.pack("<IHHIIHH", 16, 1, 1, rate, rate, 1, 8)
    riff = b"RIFF" + struct.pack("<I", size + 36)
    return riff + b"WAVEfmt " + form + b"data" + struct.pack("<I", size)

photo, witness = samples.traffic_light(), ScriptedWitness()
decide = Arbiter(witness=witness).decide
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for work in (
    lambda: decide(sparse("a.png", photo, 50_000_001), "Q?"),
    lambda: decide(png(10_001, 10_000), "Q?"),
    lambda: decide(sparse("a.wav", wav(96_000, 500_000_000), 500_000_044), "Q?"),
    lambda: decide(sparse("b.wav", wav(8000, 8000 * 7201), 8000 * 7201 + 44), "Q?"),
    lambda: decide([photo] * 33, "Q?"),
    lambda: decide(photo, "Q?", "a" * 1_000_001),
    lambda: decide(photo, "Q?", choices=list(map(str, range(257)))),
    lambda: load_policy(sparse("p.yaml", b"name: p", 1_000_001)),
):
    try:
        work()
    except InputError as error:
        print(error)
assert not witness.cases
"""


def test_each_limit_is_refused_by_name_within_the_caps(tmp_path):
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)
    names = (
        "image_megabytes image_megapixels recording_megabytes recording_hours "
        "limits.media text_megabytes limits.choices policy"
    )
    assert all(name in line for name, line in zip(names.split(), output.splitlines(), strict=True))
