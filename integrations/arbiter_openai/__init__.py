"""Arbiter for the OpenAI Python client. Needs the `openai` extra."""

from arbiter_openai.client import guard

__all__ = ["guard"]
