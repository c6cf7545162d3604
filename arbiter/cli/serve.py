"""`arbiter serve` and `arbiter key`."""

import gc
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from arbiter.cli import options

keys = typer.Typer(help="Make and revoke the server's keys.", no_args_is_help=True)

Access = Annotated[
    Path | None,
    typer.Option(help="The file of keys. Default: ARBITER_ACCESS, or your configuration folder."),
]


def serve(
    upstream: Annotated[
        str | None,
        typer.Option(
            help=(
                "An OpenAI-compatible base URL; its key is ARBITER_UPSTREAM_KEY. "
                "Default: the local model."
            )
        ),
    ] = None,
    policy: Annotated[
        list[str] | None, typer.Option(help="A policy for ARBITER_API_KEY. Repeatable.")
    ] = None,
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8400,
    console_only: Annotated[
        bool, typer.Option("--console-only", help="Only the review console: no model, no network.")
    ] = False,
    queue: Annotated[
        int, typer.Option(min=1, help="Requests with media in progress; more get a 429.")
    ] = 64,
    request_megabytes: Annotated[float, typer.Option(min=0.01)] = 100,
    upstream_seconds: Annotated[
        float, typer.Option(min=0.01, help="How long the upstream may be silent.")
    ] = 120,
    access: Access = None,
    audit: options.Audit = None,
) -> None:
    """Serve the OpenAI-compatible gateway and the review console."""
    import os

    import uvicorn

    from arbiter import InputError
    from arbiter.server.app import create_app
    from arbiter.server.settings import ServerSettings

    if policy and not console_only and not os.environ.get("ARBITER_API_KEY"):
        raise InputError(
            "--policy applies to ARBITER_API_KEY, which is not set; other keys "
            "get theirs from `arbiter key add --policy`."
        )
    logging.getLogger("arbiter").addHandler(logging.StreamHandler())
    logging.getLogger("arbiter").setLevel(logging.INFO)
    settings = ServerSettings(
        upstream=upstream,
        upstream_seconds=upstream_seconds,
        policies=tuple(policy or ["default"]),
        audit=audit,
        access=access,
        console_only=console_only,
        queue=queue,
        request_megabytes=request_megabytes,
    )
    app = create_app(settings)
    gc.freeze()  # Or each full collection stalls every request while it walks torch's objects.
    # No access log: a console address can hold a subject's name.
    uvicorn.run(app, host=host, port=port, access_log=False)


@keys.command()
def add(
    name: Annotated[
        str, typer.Argument(help="The application or person, as records will name them.")
    ],
    policy: Annotated[
        list[str] | None, typer.Option(help="A policy that it may use; the first is its default.")
    ] = None,
    reviewer: Annotated[
        bool, typer.Option("--reviewer", help="For the console, not the gateway.")
    ] = False,
    access: Access = None,
) -> None:
    """Make a key and print it. A running server takes it at once."""
    from arbiter.policy.loading import is_shipped, load_policy
    from arbiter.server.access import access_file, add_key

    names = () if reviewer else policy or ["default"]
    policies = tuple(
        name if is_shipped(name) else str(load_policy(name).files[0]) for name in names
    )
    print(add_key(access_file(access), name, "reviewer" if reviewer else "caller", policies))
    print("Keep this key: only its digest is stored.", file=sys.stderr)


@keys.command()
def remove(name: str, access: Access = None) -> None:
    """Revoke a key. A running server refuses it at once."""
    from arbiter.server.access import access_file, remove_key

    remove_key(access_file(access), name)


@keys.command("list")
def list_keys(access: Access = None) -> None:
    """List who has a key."""
    from arbiter.server.access import access_file, read_holders

    for holder in read_holders(access_file(access)):
        print(holder.name, holder.role, *holder.policies, sep="\t")
