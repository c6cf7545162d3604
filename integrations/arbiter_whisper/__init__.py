"""Arbiter for openai-whisper. Needs the `whisper` extra."""

from arbiter_whisper.model import ArbiterWhisper

__all__ = ["ArbiterWhisper"]
