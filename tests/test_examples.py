"""The examples run as written, on the real models."""

import runpy
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "insurance_claim",
            [
                "Unguarded agent: Green",
                "Guarded agent: Red",
                "confirmed: There is a traffic light on a pole.",
                "contradicted: The report confirms that the lit traffic light is green.",
                "confirmed: There are no people in the picture.",
            ],
        ),
        (
            "expense_claim",
            [
                "contradicted total: 17.65 | TOTAL 14.65 (page 1)",
                "not_found cost centre",
                "Approved 14.65.",
            ],
        ),
        ("support_call", ["refund was not run", "Refunded $900."]),
        ("alarm_hold", ['the text from user says "no"', "Released: The incident is closed."]),
    ],
)
def test_example(name, lines, capsys):
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / f"{name}.py"))
    printed = capsys.readouterr().out
    assert [line for line in lines if line not in printed] == [], printed
