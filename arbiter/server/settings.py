"""How a server is set up."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class ServerSettings:
    """The options of `arbiter serve`."""

    upstream: str | None = None
    """An OpenAI-compatible base URL. Without one, the local model replies."""
    upstream_key: str | None = field(
        default_factory=lambda: os.environ.get("ARBITER_UPSTREAM_KEY"), repr=False
    )
    upstream_seconds: float = 120
    """How long the upstream may stay silent."""
    policies: tuple[str, ...] = ("default",)
    """The policies of `ARBITER_API_KEY`."""
    audit: str | None = field(default=None, repr=False)
    access: Path | None = None
    """The file that `arbiter key add` writes."""
    console_only: bool = False
    """Serve the review console alone, with no model and no network."""
    queue: int = 64
    """The most requests with media that may be in progress; more get a 429."""
    request_megabytes: float = 100
