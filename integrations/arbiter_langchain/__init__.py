"""Arbiter for LangChain. Needs the `langchain` extra."""

from typing import TYPE_CHECKING

from arbiter import needs_extra

with needs_extra("langchain"):
    from arbiter_langchain.chat_model import ChatArbiter
    from arbiter_langchain.guarded_model import GuardedChatModel
    from arbiter_langchain.middleware import ArbiterMiddleware

if TYPE_CHECKING:
    from arbiter_langchain.witness import ChatWitness

__all__ = ["ArbiterMiddleware", "ChatArbiter", "ChatWitness", "GuardedChatModel"]


def __getattr__(name: str) -> object:
    """The witness imports torch, which an agent with a remote one never needs."""
    if name != "ChatWitness":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from arbiter_langchain.witness import ChatWitness

    return ChatWitness
