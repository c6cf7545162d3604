"""`arbiter sounds`."""

from pathlib import Path
from typing import Annotated

import typer

from arbiter.cli import options

app = typer.Typer(help="Teach Arbiter your own sounds.", no_args_is_help=True)


@app.command()
def fit(
    examples: Annotated[
        Path, typer.Argument(help="A CSV with media and label columns, or a folder per label.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The safetensors file to write.")],
    policy: options.Policy = "default",
) -> None:
    """Fit a sound detector on a few labelled clips, and report how well it does."""
    from rich.console import Console

    from arbiter import load_policy
    from arbiter.cli.display import literal
    from arbiter.cli.files import check_writable, progress, writing
    from arbiter.intake.labelled_clips import clip_samples, list_clips

    clips = list_clips(examples)
    whisper = load_policy(policy).models.speech
    check_writable(output, examples)

    from arbiter.witnesses.sounds.fitting import fit_detector

    decoded = ((clip_samples(path), label) for path, label in progress(clips, "Listening"))
    result = fit_detector(decoded, whisper)
    with writing(output):
        result.head.save(output)
    for label, count in sorted(result.clips.items()):
        Console().print(literal(f"{result.recognised[label]:4} of {count:<4} {label}"))
    print(f"Cross-validated accuracy: {result.accuracy:.1%} on {len(clips)} clips.")
    print(f"Saved {output}. Name it in a policy under models.sound.")
