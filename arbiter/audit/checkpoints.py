"""Signed statements of where the chain ended, kept outside the database."""

import atexit
import json
import os
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from platformdirs import user_config_path, user_data_path
from pydantic import TypeAdapter, ValidationError

from arbiter.audit import events
from arbiter.audit.chain import stamp
from arbiter.errors import AuditError

_INTERVAL_SECONDS = 30


@dataclass(frozen=True)
class Checkpoint:
    """The claim that a log's entry number `sequence` had this hash at this time."""

    log_id: str
    sequence: int
    hash: str
    time: str
    public_key: str
    signature: str

    @property
    def is_genuine(self) -> bool:
        """Whether it was signed by the key that it names."""
        message = _message(self.log_id, self.sequence, self.hash, self.time)
        try:
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.public_key))
            key.verify(bytes.fromhex(self.signature), message)
        except InvalidSignature, ValueError:
            return False
        return True

    def line(self) -> str:
        """Return it as one line of JSON."""
        return json.dumps(asdict(self)) + "\n"


_CHECKPOINT = TypeAdapter(Checkpoint)


def parse_checkpoints(text: bytes) -> tuple[list[Checkpoint], list[int]]:
    """Return the checkpoints in a file, one a line, and the numbers of the lines that are none."""
    found, damaged = [], []
    lines = text.decode(json.detect_encoding(text), "replace").splitlines()
    for number, line in enumerate(lines, 1):
        try:
            found += [_CHECKPOINT.validate_json(line)] if line.strip() else []
        except ValidationError:
            damaged.append(number)
    return found, damaged


def read_checkpoints(
    given: Iterable[str | os.PathLike[str]], own: Path | None = None
) -> tuple[list[Checkpoint], list[str]]:
    """Return the checkpoints in some files, and a sentence on each file with damaged lines.

    A crash can tear a line, which must not keep the others from being checked. A `given` file
    with no checkpoint is an error: it would seem to have been checked.
    """
    found, doubts = [], []
    for path in [*([own] if own and own.exists() else []), *map(Path, given)]:
        try:
            signed, damaged = parse_checkpoints(path.read_bytes())
        except OSError as error:
            raise AuditError(f"{path} cannot be read: {error.strerror}.") from None
        if not signed and path is not own:
            raise AuditError(f"{path} holds no checkpoint.")
        found += signed
        if damaged:
            lines = ", ".join(map(str, damaged[:10]))
            doubts.append(f"Whatever {path} once held on line {lines}: that is no checkpoint.")
    return found, doubts


def default_signers(copies: Iterable[str | os.PathLike[str]]) -> set[str]:
    """Return this machine's key, and those in the copies that the user has kept safe."""
    kept, _ = read_checkpoints(copies)
    return {*(checkpoint.public_key for checkpoint in kept), *filter(None, [own_public_key()])}


def own_public_key() -> str | None:
    """Return the public half of this machine's signing key, if it has one."""
    return _public(_signing_key()) if key_path().exists() else None


def sign(log_id: str, sequence: int, digest: str) -> Checkpoint:
    """Sign the chain's end, making the key if there is none yet."""
    key, time = _signing_key(), stamp(datetime.now(UTC))
    signature = key.sign(_message(log_id, sequence, digest, time)).hex()
    return Checkpoint(log_id, sequence, digest, time, _public(key), signature)


def append_to(path: Path, checkpoint: Checkpoint) -> None:
    """Add a line to a private file; many processes may do so at once."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "a+b", 0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.seek(max(0, file.tell() - 1))
        line = b"\n" * (file.read(1) not in (b"", b"\n")) + checkpoint.line().encode()
        if (written := file.write(line)) < len(line):
            file.truncate(file.tell() - written)  # A full disk must not leave half a line.
            raise OSError(f"{path} has no room left")
        os.fsync(file.fileno())


class Notary:
    """Signs a process's first entry at once, later ones within 30 s, and its last on exit."""

    def __init__(self, log_id: str, database: Path | None) -> None:
        folder = os.environ.get("ARBITER_CHECKPOINTS")
        self.path = Path(folder or user_data_path("arbiter")).expanduser() / f"{log_id}.checkpoints"
        if database and not folder:
            self.path = database.with_name(f"{database.name}.checkpoints")
        self._log_id = log_id
        self._unsigned: tuple[int, str] | None = None
        self._timer: threading.Timer | None = None
        self._process = 0

    def witness(self, sequence: int, digest: str) -> None:
        """Note that the chain has reached this entry."""
        self._unsigned = max(self._unsigned or (0, ""), (sequence, digest))
        if self._process != os.getpid():
            self._process, self._timer = os.getpid(), None
            self.flush()
        elif self._timer is None:
            self._timer = timer = threading.Timer(_INTERVAL_SECONDS, self.flush)
            timer.daemon = True
            timer.start()
            atexit.register(self.flush)

    def flush(self) -> None:
        """Sign what is not signed yet. A failure costs no decision; `verify` reports the gap."""
        timer, end, self._timer, self._unsigned = self._timer, self._unsigned, None, None
        if timer:
            timer.cancel()
            atexit.unregister(self.flush)
        try:
            if end:
                append_to(self.path, sign(self._log_id, *end))
        except (OSError, AuditError) as error:
            events.logger().error("arbiter.unsigned", error=type(error).__name__)


def _message(log_id: str, sequence: int, digest: str, time: str) -> bytes:
    return f"arbiter checkpoint {log_id} {sequence} {digest} {time}".encode()


def _public(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def key_path() -> Path:
    """Return where this machine's signing key is."""
    default = user_config_path("arbiter") / "signing-key.pem"
    return Path(os.environ.get("ARBITER_SIGNING_KEY") or default).expanduser()


def _signing_key() -> Ed25519PrivateKey:
    path = key_path()
    try:
        if not path.exists():
            _create_key(path)
        key = serialization.load_pem_private_key(path.read_bytes(), None)
    except OSError as error:
        raise AuditError(f"The signing key {path} cannot be used: {error.strerror}.") from None
    except ValueError, TypeError:
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise AuditError(f"{path} is not an unencrypted Ed25519 key in PEM form.")
    return key


def _create_key(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
        draft.write(pem)
        os.fsync(draft.fileno())
        with suppress(FileExistsError):  # Of workers that start together, the first one's wins.
            os.link(draft.name, path)
