"""`arbiter calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from arbiter.cli import options
from arbiter.errors import InputError

NOT_CERTIFIED = 1


def _percent(text: str) -> float:
    return float(str(text).removesuffix("%"))


def calibrate(
    cases: options.Cases,
    budget: Annotated[
        float,
        typer.Option(
            parser=_percent, metavar="PERCENT", help="The most right answers to make wrong."
        ),
    ] = 5,
    confidence: Annotated[float, typer.Option(parser=_percent, metavar="PERCENT")] = 95,
    policy: options.Policy = "default",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Default: the policy's own file, or calibrated.yaml."),
    ] = None,
    media: options.MediaFolder = None,
) -> None:
    """Write the gate settings that fix the most within a guaranteed budget."""
    from arbiter import load_policy
    from arbiter.cli.display import note_generated
    from arbiter.cli.files import progress
    from arbiter.evaluation import calibration
    from arbiter.evaluation.case_files import read_cases, read_field_cases
    from arbiter.evaluation.scoring import check_rows, data_digest, models_of, score_rows
    from arbiter.policy.schema import Calibration
    from arbiter.policy.writing import destination, write_calibration

    if not (0 < budget < 100 and 50 <= confidence < 100):
        raise InputError(
            "In percent, --budget lies between 0 and 100, --confidence from 50 to 100."
        )
    loaded, target = load_policy(policy), destination(policy, output)
    if field := read_field_cases(cases, loaded.limits, media):
        if len({row.false is None for row in field}) < 2 or loaded.gate.rule == "gacl":
            raise InputError(f"{cases} needs both false and true rows, and the default gate rule.")
        checked = check_rows(field, loaded, progress)
        counts, data = calibration.field_tally(checked, loaded), data_digest(field)
        models = models_of(found for item in checked for found in item.evidence)
    else:
        rows = read_cases(cases, loaded.limits, media)
        note_generated(rows)
        if not {"conflict", "faithful"} <= {row.condition for row in rows}:
            raise InputError(
                f"{cases} needs both conflict rows, to gain on, and faithful ones, to risk."
            )
        scored = score_rows(rows, loaded, contrasts=False, progress=progress)
        counts, data = calibration.tally(scored, loaded.gate), data_digest(rows)
        models = models_of(item.evidence for item in scored)
    result = calibration.calibrate(counts, budget / 100, confidence / 100)

    if result.gate is None:
        print(f"Nothing can be certified on {result.media} media, so no policy was written.")
    else:
        record = Calibration(
            budget=budget,
            confidence=confidence,
            media=result.media,
            data=data,
            models=models,
            gate=result.gate,
        )
        write_calibration(policy, target, record)
        print(
            f"With {confidence:g}% confidence, at most {budget:g}% of right answers are made wrong."
        )
        print(f"On these {result.media} media it fixes {result.fixed} and breaks {result.broken}.")
        key = "lambda" if loaded.gate.rule == "gacl" else "bar"
        print(f"Wrote {target}, with gate.{key} at {result.gate.model_dump()[key]:g}.")
    if result.best_needs and result.best_needs > result.media and result.best_fixed > result.fixed:
        print(
            f"About {result.best_needs - result.media} more media ({result.best_needs} in all) "
            f"would certify a setting that fixes {result.best_fixed} of these answers."
        )
    elif result.gate is None:
        print("More data would not help: no setting fixes anything within this budget.")
    if result.gate is None:
        raise typer.Exit(NOT_CERTIFIED)
