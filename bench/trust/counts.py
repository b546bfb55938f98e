"""Counts how often the true k is chosen for well-separated problems, and how often a wrong k gets the right finding."""

import argparse
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import latent
import numpy as np
from cases import log_uniform
from clusters import DEFEAT, draw_chain, draw_clusters, emission_error

sys.path.append(str(Path(__file__).parents[1] / "peers"))
from report import replace_block, row

PAGE = Path(__file__).resolve().parents[2] / "docs/trust.md"
MOST_STATES = 12
#: The least Hellinger distance between two states' emissions.
APART = 0.5


def judged(call: str, seed: int) -> list[bool]:
    """Whether k is chosen, and whether a quarter less and more are told. Empty for a problem that is left out."""
    warnings.simplefilter("ignore")
    random = np.random.default_rng(seed)
    fit: partial[Any]
    if call == "mixtures":
        x, labels, covariance, _, _ = draw_clusters(random, log_uniform(random, 8, 12), 0.15)
        k, chosen = int(labels.max()) + 1, len(latent.compare_gaussian_mixtures(x).model.weights)
        fit = partial(latent.fit_gaussian_mixture, x, covariance=covariance)
    else:
        truth, sequences, _ = draw_chain(random, MOST_STATES, log_uniform(random, 0.05, 0.3))
        k = len(truth.initial)
        if 1 - (np.sqrt(truth.emissions) @ np.sqrt(truth.emissions).T - np.eye(k)).max() < APART**2:
            return []
        if emission_error(truth, latent.polish_hmm(sequences, truth)) > DEFEAT:
            return []
        chosen = len(latent.compare_hmms(sequences).model.initial)
        fit = partial(latent.fit_hmm, sequences)
    step = max(1, k // 4)
    low, high = ({finding.code for finding in fit(wrong).report.findings} for wrong in (k - step, k + step))
    return [chosen == k, "too_few_components" in low, "too_many_components" in high]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100, help="problems that are drawn for each call")
    parser.add_argument("--seed", type=int, default=5_000_000, help="of the first; tune on seeds below the default")
    parser.add_argument("--write", action="store_true", help="replace the table in docs/trust.md")
    options = parser.parse_args()
    lines = [row("Call", "Problems", "True k chosen", "Too low is told", "Too high is told"), "|---|--:|--:|--:|--:|"]
    for call in ("mixtures", "hmms"):
        seeds = range(options.seed, options.seed + options.cases)
        with ProcessPoolExecutor() as pool:
            results = {
                seed: found for seed, found in zip(seeds, pool.map(partial(judged, call), seeds), strict=True) if found
            }
        print(call, "misses:", {seed: found for seed, found in results.items() if not all(found)})
        lines.append(row(call, len(results), *np.sum(list(results.values()), axis=0)))
    print(*lines, sep="\n")
    if options.write:
        PAGE.write_text(replace_block(PAGE.read_text(), "counts", "\n".join(lines)))


if __name__ == "__main__":
    main()
