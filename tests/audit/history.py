"""A short log with one of everything."""

import sqlalchemy as sql
from PIL import Image

from arbiter import Arbiter, Context
from tests.fakes import GateWitness, encoded

QUESTION = "Is the gate open?"


def photo(shade):
    return encoded(Image.new("RGB", (8, 8), (shade, 9, 9)))


def fill(location, policy="default"):
    """Return the log and its decisions: entry 1 is the policy, 2 to 6 are these, 7 a review."""
    arbiter = Arbiter(policy, location, witness=GateWitness())
    notes = ["It is closed.", "It is open.", "It is closed, Zoë.", "Nothing.", "It is closed now."]
    decisions = [
        arbiter.decide(photo(at), QUESTION, Context(note, f"log-{at % 2}"), subject=f"case-{at}")
        for at, note in enumerate(notes)
    ]
    arbiter.log.review(decisions[0].id, "upheld", reviewer="reviewer-a", note="Plain to see.")
    return arbiter.log, decisions


def execute(log, statement, **values):
    with log.database.engine.begin() as connection:
        result = connection.execute(sql.text(statement), values)
        return result.all() if result.returns_rows else None
