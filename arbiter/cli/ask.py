"""`arbiter ask`."""

from typing import Annotated

import typer

from arbiter.cli import options
from arbiter.support.lifetime import expect_one_decision


def ask(
    media: options.MediaFiles,
    question: Annotated[str, typer.Option("--question", "-q", help="What to find out.")],
    context: Annotated[
        list[str] | None, typer.Option("--context", "-c", help="A written passage. Repeatable.")
    ] = None,
    choice: Annotated[list[str] | None, typer.Option(help="A possible answer. Repeatable.")] = None,
    source: options.Source = "context",
    subject: options.About = None,
    policy: options.Policy = "default",
    audit: options.Audit = None,
    as_json: options.Json = False,
) -> None:
    """Answer a question about media, guarded against the written context."""
    expect_one_decision()
    from arbiter import Arbiter, Context
    from arbiter.cli.display import print_json, show_decision

    with Arbiter(policy, audit) as arbiter:
        passages = [Context(text, source) for text in context or ()]
        decision = arbiter.decide(media, question, passages, choice, subject)
    if as_json:
        print_json(decision)
    else:
        show_decision(decision)
