"""Arbiter for Pydantic AI. Needs the `pydantic-ai` extra."""

from arbiter import needs_extra

with needs_extra("pydantic-ai"):
    from arbiter_pydantic_ai.model import ArbiterModel

__all__ = ["ArbiterModel"]
