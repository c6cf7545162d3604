"""Does `arbiter calibrate` keep its promise? Resample real scores into populations of known risk.

    python benchmarks/calibration.py CASES [--budget 5 3 2]

The cases' media are the population, so each setting's true risk and gain are known exactly. Each
draw calibrates on media sampled from it with replacement.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from arbiter import load_policy
from arbiter.cli.files import progress
from arbiter.evaluation.calibration import Tally, calibrate, tally
from arbiter.evaluation.case_files import read_cases
from arbiter.evaluation.scoring import score_rows

DRAWS, MEDIA = 500, 300


def simulate(population: Tally, budget: float) -> str:
    """Return one row of the table."""
    risks = population.losses.mean(1)
    gains = (population.fixed - population.broken).sum(1)
    best_gain = gains[risks <= budget].max(initial=0)
    rng = np.random.default_rng(0)
    ours, papers = [], []
    for _ in range(DRAWS):
        drawn = rng.integers(len(population.right), size=MEDIA)
        sample = replace(
            population,
            right=population.right[drawn],
            broken=population.broken[:, drawn],
            fixed=population.fixed[:, drawn],
        )
        if gate := calibrate(sample, budget, 0.95).gate:
            ours.append(population.settings.index(gate))
        # The paper's tuning: the most gain among the settings that fit the budget on the sample.
        fits = np.flatnonzero(sample.losses.mean(1) <= budget)
        papers += [fits[sample.fixed[fits].sum(1).argmax()]] if len(fits) else []
    held, papers_held = (1 - (risks[chosen] > budget).sum() / DRAWS for chosen in (ours, papers))
    kept = gains[ours].sum() / DRAWS / best_gain if best_gain else 0
    return (
        f"| {risks[-1]:.1%} | {budget:.1%} | {held:.1%} | {len(ours) / DRAWS:.1%} "
        f"| {kept:.0%} | {papers_held:.1%} |"
    )


def main() -> None:
    """Print a Markdown table, for each rule and budget."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--policy", default="default")
    parser.add_argument("--budget", type=float, nargs="+", default=[5])
    arguments = parser.parse_args()
    policy = load_policy(arguments.policy)
    scored = score_rows(
        read_cases(arguments.cases, policy.limits), policy, contrasts=False, progress=progress
    )
    print("| rule | highest risk | budget | held | certified | gain kept | pick-the-best held |")
    print("| --- " * 7 + "|")
    for rule in ("arbiter", "gacl"):
        population = tally(scored, policy.gate.model_copy(update={"rule": rule}))
        for budget in arguments.budget:
            print(f"| {rule} {simulate(population, budget / 100)}")


if __name__ == "__main__":
    main()
