"""Arbiter for LangChain. Needs the `langchain` extra."""

from arbiter import needs_extra

with needs_extra("langchain"):
    from arbiter_langchain.chat_model import ChatArbiter
    from arbiter_langchain.guarded_model import GuardedChatModel
    from arbiter_langchain.middleware import ArbiterMiddleware

__all__ = ["ArbiterMiddleware", "ChatArbiter", "GuardedChatModel"]
