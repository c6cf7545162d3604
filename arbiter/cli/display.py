"""Decisions and records on a terminal."""

import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arbiter.audit.record import Record, Review
from arbiter.audit.verification import Verification
from arbiter.decision import Decision, Finding, Outcome, Report, Status

if TYPE_CHECKING:
    from arbiter.evaluation.rows import Row

_COLOURS = {
    Outcome.AGREED: "green",
    Outcome.MEDIA_WINS: "magenta",
    Outcome.TEXT_WINS: "cyan",
    Outcome.UNRESOLVED: "yellow",
    Outcome.OUT_OF_SCOPE: "blue",
    Outcome.UNCHECKED: "red",
}
_STATUS_COLOURS = {
    Status.CONFIRMED: "green",
    Status.CONTRADICTED: "magenta",
    Status.NOT_FOUND: "blue",
    Status.UNCHECKED: "red",
}
_BRANCHES = {"joint": "media + text", "media": "media alone", "text": "text alone"}
_MOST_CANDIDATES = 10
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def literal(value: object, style: str = "") -> Text:
    """Return user text so that neither markup nor terminal escapes in it take effect."""
    return Text(_CONTROL.sub(" ", "-" if value is None else str(value)), style)


def say(text: str) -> None:
    """Print a line that may hold user text."""
    print(literal(text))


def show_verification(result: Verification) -> None:
    """Print what a check of the log did and did not prove."""
    if result.problem:
        say(f"FAILED. {result.problem}\nNothing is proved about the log from there on.")
    elif result.entries and not result.signed:
        say("UNSIGNED. It is consistent, but no key that you trust vouches for it (--public-key).")
    for title, lines in (("Proved:", result.proved), ("Not proved:", result.not_proved)):
        if lines:
            say("\n- ".join([title, *lines]))


def note_generated(rows: Sequence[Row]) -> None:
    """Say so if figures will rest on notes that the user did not write."""
    if made := sum(row.is_generated for row in rows):
        print(f"For the cases with no `context`, Arbiter wrote {made:,} notes.", file=sys.stderr)


def print_json(value: object) -> None:
    """Print dataclasses and plain values as JSON."""
    print(json.dumps(to_jsonable_python(value), indent=2))


def show_decision(decision: Decision, details: Iterable[tuple[str, object]] = ()) -> None:
    """Print the verdict, and the branches side by side."""
    rows: list[tuple[str, object]] = [
        ("Question", decision.question),
        *details,
        ("Answer", literal(decision.answer, "bold")),
        ("Unguarded", decision.unguarded_answer),
        ("Outcome", _outcome(decision)),
        ("Reason", decision.reason),
        *([("Action", decision.action)] if decision.action in ("hold", "block") else []),
        *(("Holds", tool) for tool in decision.holds),
        *(("Warning", literal(warning, "yellow")) for warning in decision.warnings),
        ("Decision", decision.id),
    ]
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in rows:
        grid.add_row(literal(label), value if isinstance(value, Text) else literal(value))
    Console().print(grid)
    if decision.scores and decision.outcome is not Outcome.UNCHECKED:
        Console().print(_branch_table(decision))


def show_report(report: Report) -> None:
    """Print each claim with its status and evidence, and then what follows from them."""
    if report.findings:
        Console().print(_finding_table(report.findings))
    for decision in report:
        if decision.outcome.is_conflict or decision.holds or not decision.findings:
            say(decision.reason)
        if decision.holds:
            say(f"Held: {', '.join(decision.holds)} (decision {decision.id})")
    Console().print(Text("Outcome: ") + Text(report.outcome.value, _COLOURS[report.outcome]))


def show_record(record: Record, reviews: Sequence[Review], same_call: Sequence[str]) -> None:
    """Print a decision with its sources, policy and models."""
    decision, evidence = record.decision, record.evidence
    labels = {"Subject": record.subject, "Caller": record.caller, "Trace": record.trace_id}
    details: list[tuple[str, object]] = [
        ("Time", f"{decision.time:%Y-%m-%d %H:%M:%S} UTC"),
        ("Policy", f"{decision.policy} (revision {record.policy_revision})"),
        *((name, label) for name, label in labels.items() if label),
        *(("Media", f"{m.kind} from {m.source}, sha256 {m.digest}") for m in record.media),
        *(("Context", f"[{passage.source}] {passage.text}") for passage in record.passages),
        *(("Contradicted", f"{c.quote} ({c.trust} trust)") for c in decision.conflicts),
        *(("Finding", f"{f.status}: {f.claim}") for f in decision.findings),
        *(("Same call", other) for other in same_call if other != decision.id),
        *(("Reply", reply) for reply in record.replies),
        *(("Review", f"{r.verdict} by {r.reviewer}. {r.note}") for r in reviews),
    ]
    if evidence:
        details += [("Transcript", t.transcript) for t in evidence.testimonies if t.transcript]
        details += [("Model", f"{role}: {name}") for role, name in evidence.models.items()]
    show_decision(decision, details)


def show_list(records: Sequence[Record]) -> None:
    """Print one line for each record."""
    if not records:
        print("No decisions.")
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name in ("id", "time (UTC)", "outcome"):
        table.add_column(name, no_wrap=True)
    table.add_column("question")
    table.add_column("answer")
    for decision in (record.decision for record in records):
        answer = decision.answer
        if answer != decision.unguarded_answer:
            answer = f"{answer or decision.action} (was {decision.unguarded_answer})"
        when = f"{decision.time:%Y-%m-%d %H:%M}"
        question = literal(decision.question)
        table.add_row(decision.id[:8], when, _outcome(decision), question, literal(answer))
    Console().print(table)


def _finding_table(findings: Sequence[Finding]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("status", no_wrap=True)
    table.add_column("claim", overflow="fold")
    table.add_column("evidence", overflow="fold")
    for finding in findings:
        details = (finding.evidence, finding.cause and f"({finding.cause})")
        table.add_row(
            Text(finding.status.value, _STATUS_COLOURS[finding.status]),
            literal(finding.claim),
            literal(" ".join(str(detail) for detail in details if detail)),
        )
    return table


def _outcome(decision: Decision) -> Text:
    label = f"{decision.outcome} (shadow)" if decision.shadow else decision.outcome.value
    return Text(label, _COLOURS[decision.outcome])


def _branch_table(decision: Decision) -> Table:
    shown = {
        title: decision.scores[key] for key, title in _BRANCHES.items() if key in decision.scores
    }
    names = list(decision.scores["media"])
    likeliest = sorted(names, key=lambda name: -max(scores[name] for scores in shown.values()))
    table = Table("", *shown, box=box.SIMPLE_HEAD, pad_edge=False)
    for name in names if len(names) <= _MOST_CANDIDATES else likeliest[:_MOST_CANDIDATES]:
        shares = [math.exp(scores[name]) for scores in shown.values()]
        table.add_row(literal(name), *(f"{s:4.0%} {'█' * round(10 * s)}" for s in shares))
    return table
