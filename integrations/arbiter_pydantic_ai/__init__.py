"""Arbiter for Pydantic AI. Needs the `pydantic-ai` extra."""

from arbiter_pydantic_ai.model import ArbiterModel

__all__ = ["ArbiterModel"]
