"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Policy = Annotated[str, typer.Option(help="A shipped policy's name, or a YAML file.")]
Audit = Annotated[
    str | None,
    typer.Option(
        help="The log: a file or database URL. Default: ARBITER_AUDIT, or your data folder."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Cases = Annotated[
    Path, typer.Argument(help="JSON Lines or CSV cases, plain labels, or MCR-Bench, ALME or MC2.")
]
MediaFolder = Annotated[
    Path | None, typer.Option("--media", help="The folder of the media, if not the file's own.")
]
