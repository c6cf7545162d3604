"""Options that several commands share."""

from typing import Annotated

import typer

Policy = Annotated[str, typer.Option(help="A shipped policy's name, or a YAML file.")]
Audit = Annotated[
    str | None,
    typer.Option(help="The log: a file or database URL. Default: ARBITER_AUDIT, or your data folder."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
