"""Fits random planted problems with default options, and counts the answers that are right, and those that say so."""

import argparse
import sys
import time
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import clusters
import factors
import numpy as np
import others
from cases import Case

sys.path.append(str(Path(__file__).parents[1] / "peers"))
from report import replace_block, row

PAGE = Path(__file__).resolve().parents[2] / "docs/trust.md"
CALLS: dict[str, Callable[[np.random.Generator], Case]] = {
    "mixtures": clusters.mixture,
    "hmms": clusters.hmm,
    "topics": factors.topics,
    "communities": others.communities,
    "dictionaries": factors.dictionary,
    "robust_mean": others.robust_mean,
    "completion": factors.completion,
    "nmf": factors.nmf,
    "cp": factors.cp,
    "ica": factors.ica,
    "gibbs": others.gibbs,
}
VERDICTS = ["Right", "Right, flagged", "Wrong, flagged", "Wrong, `converged`", "Tied"]


def judged(call: str, seed: int) -> tuple[str, str]:
    """The verdict, which is empty if the oracle is defeated, and a line about the case."""
    warnings.simplefilter("ignore")
    start = time.process_time()
    case = CALLS[call](np.random.default_rng([zlib.crc32(call.encode()), seed]))
    is_flagged = case.report.status != "converged"
    kind = int(is_flagged) if not case.is_wrong else 4 if case.is_tied else 3 - is_flagged
    verdict = VERDICTS[kind] if case.is_solvable else ""
    errors = f"error {case.error:.3g}, oracle {case.oracle_error:.3g}, {time.process_time() - start:.2f} s"
    return verdict, f"{call} {seed}: {verdict or 'Left out'}: {case.description}; {errors}. {case.report.message}"


def solvable(call: str, seed: int, cases: int) -> Iterator[tuple[str, str]]:
    with ProcessPoolExecutor() as pool:
        while cases > 0:
            seeds, seed = range(seed, seed + cases), seed + cases
            for verdict, line in pool.map(partial(judged, call), seeds):
                if verdict:
                    cases -= verdict != "Tied"
                    yield verdict, line


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", nargs="*", help=f"of {', '.join(CALLS)} (default: all)")
    parser.add_argument("--cases", type=int, default=300, help="solvable problems for each call")
    parser.add_argument("--seed", type=int, default=4_000_000, help="of the first; tune on seeds below the default")
    parser.add_argument("--replay", type=int, metavar="SEED", help="run just this case")
    parser.add_argument("--all", action="store_true", help="list the right cases too")
    parser.add_argument("--strict", action="store_true", help="fail unless every case is right")
    parser.add_argument("--write", action="store_true", help="replace these calls' rows in docs/trust.md")
    options = parser.parse_args()
    if unknown := set(options.calls) - set(CALLS):
        parser.error(f"there is no call {unknown.pop()}")
    if options.replay is not None:
        print(*(judged(call, options.replay)[1] for call in options.calls or CALLS), sep="\n")
        return 0

    rows, failures = {}, 0
    for call in options.calls or CALLS:
        tally: Counter[str] = Counter()
        for verdict, line in solvable(call, options.seed, options.cases):
            tally[verdict] += 1
            if options.all or verdict != "Right":
                print(line, flush=True)
        rows[call] = row(call, *(tally[verdict] for verdict in VERDICTS))
        failures += options.cases - tally["Right"]
    head = [row("Call", *VERDICTS), "|---" + len(VERDICTS) * "|--:" + "|"]
    print(*head, *rows.values(), sep="\n")
    if options.write:
        page = PAGE.read_text()
        known = page.partition("<!-- begin sweep")[2].partition("<!-- end sweep")[0].splitlines()
        kept = {call: line for line in known for call in CALLS if line.startswith(f"| {call} |")} | rows
        PAGE.write_text(replace_block(page, "sweep", "\n".join(head + [kept[call] for call in CALLS if call in kept])))
    return int(options.strict and failures > 0)


if __name__ == "__main__":
    sys.exit(main())
