"""The command tree, and how errors become exit statuses."""

import logging
import os
import sys

import typer

from arbiter.cli import (
    ask,
    audit,
    calibrate,
    check,
    demo,
    diagnose,
    evaluate,
    policy,
    serve,
    sounds,
)
from arbiter.errors import ArbiterError
from arbiter.support import lifetime

BAD_INPUT = 2

app = typer.Typer(
    help="Keep a multimodal model from believing a note over what it sees and hears.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(check.check)
app.command()(ask.ask)
app.command("eval")(evaluate.evaluate)
app.command()(calibrate.calibrate)
app.command()(diagnose.diagnose)
app.command()(serve.serve)
app.add_typer(serve.keys, name="key")
app.add_typer(policy.app, name="policy")
app.add_typer(sounds.app, name="sounds")
app.add_typer(audit.app, name="audit")


def main() -> None:
    """Run the command. Exit status: 0 done, 1 a check failed, 2 bad input."""
    lifetime.own_the_process()
    if "OMP_WAIT_POLICY" not in os.environ:  # Workers that spin for long starve a busy neighbour.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    # The error is printed below, so its log event would only say the same twice.
    logging.getLogger("arbiter").addHandler(logging.NullHandler())
    try:
        app()
    except ArbiterError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
