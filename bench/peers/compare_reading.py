"""read_table beside pandas, with its own parser and with Arrow's, on CSV files that pandas wrote."""

from collections.abc import Callable, Iterator
from functools import partial

import latent
import numpy as np
import pandas as pd
import pyarrow
from numpy.typing import NDArray
from records import Array, Bench, Metric, Problem, Trial, timed
from report import command_line, report, versions

METRICS = [Metric("largest relative error", ".0e", margin=1e-12)]
Draw = Callable[[np.random.Generator], NDArray]


def trials(draw: Draw, labelled: bool, bench: Bench) -> Iterator[Trial]:
    truth = draw(np.random.default_rng(bench.seed))
    path = bench.folder / "table.csv"
    rows = [f"sample {i}" for i in range(len(truth))] if labelled else None
    pd.DataFrame(truth, rows).add_prefix("x", axis=1).to_csv(path, index=labelled)

    def error(found: Array) -> list[float]:
        return [float(np.max(np.abs(found - truth) / np.maximum(np.abs(truth), 1e-300)))]

    cost, table = bench.fit(latent.read_table, path)
    yield Trial("latent", cost, error(table.values))
    for label, engine in {"pandas": "c", "pandas, engine=pyarrow": "pyarrow"}.items():
        cost, found = timed(partial(pd.read_csv, path, index_col=0 if labelled else None, engine=engine))
        yield Trial(label, cost, error(found.to_numpy(float)))


TABLES: dict[str, tuple[Draw, bool]] = {
    "200 MB: 500,000 x 20, all digits": (lambda rng: rng.normal(size=(500_000, 20)), False),
    "200 MB: 2,200,000 x 12, three decimals, named rows": (lambda rng: rng.normal(size=(2_200_000, 12)).round(3), True),
    "200 MB: 20,000 x 5,000 counts": (lambda rng: rng.poisson(0.5, (20_000, 5_000)), False),
    "20 kB: 200 x 5, all digits": (lambda rng: rng.normal(size=(200, 5)), False),
}

if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    pd.set_option("mode.max_threads", 1)
    pyarrow.set_cpu_count(1)
    problems = [Problem(name, METRICS, partial(trials, *table), seeds=3) for name, table in TABLES.items()]
    report("reading", options, problems, versions(options.build, "pandas", "pyarrow"))
