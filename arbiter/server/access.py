"""Who may call the gateway and who may review. Only digests of their keys are stored."""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Literal

from platformdirs import user_config_path
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from arbiter.errors import InputError
from arbiter.server.watching import Watched
from arbiter.support.files import write_whole

_SHORTEST_KEY = 16


class Holder(BaseModel):
    """An application or a person, and what its key opens."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    role: Literal["caller", "reviewer"]
    policies: tuple[str, ...] = ()
    """A caller's policies, as shipped names or paths. The first is its default."""
    digest: str


_HOLDERS = TypeAdapter(list[Holder])


def access_file(path: Path | None = None) -> Path:
    """Return `path`, `ARBITER_ACCESS`, or a file in the user's configuration folder."""
    return Path(
        path or os.environ.get("ARBITER_ACCESS") or user_config_path("arbiter") / "access.json"
    )


def read_holders(path: Path) -> list[Holder]:
    """Read the access file; a missing one is empty. Raises `InputError`."""
    try:
        return _HOLDERS.validate_json(path.read_bytes()) if path.exists() else []
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValidationError:
        raise InputError(f"{path} is not a list of keys as `arbiter key add` writes it.") from None


def add_key(
    path: Path, name: str, role: Literal["caller", "reviewer"], policies: tuple[str, ...]
) -> str:
    """Make a key, store its digest and return it."""
    holders = read_holders(path)
    if not name.strip() or any(holder.name.casefold() == name.casefold() for holder in holders):
        raise InputError(f"The name {name!r} is empty or has a key already; remove that first.")
    key = f"arb-{secrets.token_urlsafe(32)}"
    _write(path, [*holders, Holder(name=name, role=role, policies=policies, digest=_digest(key))])
    return key


def remove_key(path: Path, name: str) -> None:
    """Revoke a key."""
    holders = read_holders(path)
    kept = [holder for holder in holders if holder.name.casefold() != name.casefold()]
    if len(kept) == len(holders):
        raise InputError(f"{path} has no key named {name!r}.")
    _write(path, kept)


class Access:
    """The keys in force: the file's, as it changes, and `ARBITER_API_KEY`."""

    def __init__(self, path: Path, policies: tuple[str, ...]) -> None:
        self._file = Watched(lambda: (read_holders(path), [path]), "access")
        self._given: list[Holder] = []
        if key := os.environ.get("ARBITER_API_KEY"):
            if len(key) < _SHORTEST_KEY:
                raise InputError(f"ARBITER_API_KEY must have at least {_SHORTEST_KEY} characters.")
            self._given = [
                Holder(name="api-key", role="caller", policies=policies, digest=_digest(key))
            ]

    def holders(self, role: str) -> list[Holder]:
        """Return everyone who has this role."""
        return [holder for holder in (*self._given, *self._file.current()) if holder.role == role]

    def holder_of(self, key: str, role: str) -> Holder | None:
        """Return whose key this is, if it has the role."""
        digest = _digest(key)
        return next(
            (h for h in self.holders(role) if secrets.compare_digest(h.digest, digest)), None
        )


def _digest(key: str) -> str:
    return hashlib.sha256(key.strip().encode(errors="replace")).hexdigest()


def _write(path: Path, holders: list[Holder]) -> None:
    with suppress(OSError):  # Writing then fails too, and says why.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with write_whole(path) as file:
        file.write(_HOLDERS.dump_json(holders, indent=2) + b"\n")
