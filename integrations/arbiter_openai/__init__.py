"""Arbiter for the OpenAI Python client. Needs the `openai` extra."""

from arbiter import needs_extra

with needs_extra("openai"):
    from arbiter_openai.client import decisions, guard

__all__ = ["decisions", "guard"]
