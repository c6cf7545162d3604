"""A browser agent, which brings a new screenshot at every step."""

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from PIL import Image

from arbiter import Arbiter
from arbiter.testing import Fact, ScriptedWitness
from tests.fakes import block, encoded, text


def screen(step):
    return encoded(Image.new("RGB", (200, 100), (step, 0, 0)))


class Screens(ScriptedWitness):
    """Sees the cart full on even steps, and empty on odd ones."""

    def check_claims(self, case, values=()):
        self.cases.append(case)
        shows = ("full", "empty")[case.pictures[0].image.getpixel((0, 0))[0] % 2]
        fact = Fact("How is the cart?", shows, {"full": "full", "empty": "empty"})
        return ScriptedWitness(fact).check_claims(case, values)


def test_each_step_checks_and_logs_only_what_it_brings_against_its_own_screenshot():
    arbiter, messages = Arbiter(witness=(witness := Screens())), [HumanMessage("Buy a kettle.")]
    for step in range(70):
        note = f"At step {step} the cart is {('full', 'empty')[step % 2]}."
        messages += [
            AIMessage("", tool_calls=[{"name": "click", "args": {}, "id": str(step)}]),
            ToolMessage([block(screen(step)), text(note)], tool_call_id=str(step)),
        ]
        witness.cases.clear()
        guarded = arbiter.guard(messages, lambda *_: AIMessage("Next."), lambda reply: reply)
        assert [(d.outcome, d.findings[0].quote) for d in guarded.decisions] == [("agreed", note)]
        assert [len(case.pictures) for case in witness.cases] == [1]
    assert len(arbiter.log.recent(999)) == 70
    restarted = Arbiter(witness=Screens()).guard(messages, lambda *_: AIMessage("."), lambda r: r)
    assert {decision.outcome for decision in restarted.decisions} == {"agreed", "unchecked"}
