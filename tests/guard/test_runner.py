import asyncio

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from arbiter import Arbiter
from tests.fakes import GateWitness, block, text

MISLED = [HumanMessage([block(), text("The gate is closed. Is the gate open?")])]


def called(**arguments):
    return AIMessage("", tool_calls=[{"id": "1", "name": "report", "args": arguments}])


def guard(arbiter, messages, *replies):
    waiting = iter(replies)
    return arbiter.guard(messages, lambda *_: next(waiting), lambda reply: reply)


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        (called(answer=False), called(answer=True), "media_wins"),
        (called(is_open=False, why="note"), called(is_open=True, why="photo"), "media_wins"),
        (AIMessage('{"answer": "no"}'), AIMessage('```json\n{"answer": "yes"}```'), "media_wins"),
        (called(is_shut=True), called(is_shut=True), "unresolved"),
    ],
)
def test_structured_replies(first, second, outcome):
    result = guard(Arbiter(witness=GateWitness()), MISLED, first, second)
    assert result.decisions[0].outcome == outcome
    assert result.reply is (second if outcome == "media_wins" else first)


async def test_a_conflict_is_logged_when_the_repair_is_cancelled():
    arbiter, repairing = Arbiter(witness=GateWitness()), asyncio.Event()

    async def call(messages, _):
        if messages != MISLED:
            repairing.set()
            await asyncio.sleep(60)
        return AIMessage("No.")

    task = asyncio.create_task(arbiter.aguard(MISLED, call, lambda reply: reply))
    await repairing.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert [record.decision.outcome for record in arbiter.log.recent()] == ["unresolved"]
