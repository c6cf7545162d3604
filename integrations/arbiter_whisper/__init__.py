"""Arbiter for openai-whisper. Needs the `whisper` extra."""

from arbiter import needs_extra

with needs_extra("whisper"):
    from arbiter_whisper.model import ArbiterWhisper

__all__ = ["ArbiterWhisper"]
