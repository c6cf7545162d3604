"""Which exact weights a model's name stands for. Needs neither torch nor the network."""

import hashlib
from pathlib import Path

from huggingface_hub import try_to_load_from_cache

_SAMPLED_BYTES = 1 << 20


def revision(name: str) -> str:
    """Return `name@commit` for a downloaded hub model, or `path@digest` for a file or folder."""
    path = Path(name)
    if path.exists():
        digest = hashlib.sha256()
        for file in [path] if path.is_file() else sorted(filter(Path.is_file, path.iterdir())):
            # Weights run to gigabytes; a retrained file differs in any megabyte of them.
            with file.open("rb") as stream:
                stream.seek(max(0, (file.stat().st_size - _SAMPLED_BYTES) // 2))
                digest.update(stream.read(_SAMPLED_BYTES))
        return f"{name}@{digest.hexdigest()[:16]}"
    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # Not a hub name.
        return name
    return f"{name}@{Path(config).parent.name}" if isinstance(config, str) else name
