"""Robust means and covariances beside MinCovDet and robustbase, and sums of squares beside SCS."""

import itertools
from collections import Counter
from collections.abc import Iterator
from functools import partial

import latent
import numpy as np
import scipy.sparse
import scs
from records import Array, Bench, Cost, Metric, Problem, Trial, output_of, timed
from report import command_line, report, versions
from sklearn.covariance import MinCovDet


def planted(rows: int, dimension: int, attack: str, seed: int) -> Array:
    """Standard Gaussian rows, of which the last tenth are replaced."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, dimension))
    directions = random.standard_normal((10, dimension))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    bad = x[rows - rows // 10 :]
    if attack == "shell":
        bad[:] = np.sqrt(0.1) * bad + np.sqrt(dimension) * directions[0]
    else:
        bad += 10 * directions[np.arange(len(bad)) % 10]
    return x


def robustbase(bench: Bench, call: str, x: Array) -> tuple[Cost, Array, Array]:
    script = f"""library(robustbase); x <- matrix(scan(file("stdin")), {len(x)}); set.seed({bench.seed})
        seconds <- system.time(fit <- {call})[["elapsed"]]; cat(seconds, fit$center, fit$cov)"""
    cost, output = bench.child("Rscript", "-e", script, stdin="\n".join(map(repr, x.T.ravel().tolist())))
    numbers, d = np.array(output.split(), dtype=float), x.shape[1]
    return cost._replace(seconds=numbers[0]), numbers[1 : 1 + d], numbers[1 + d :].reshape(d, d)


def estimate(method: str, rows: int, d: int, bench: Bench) -> Iterator[Trial]:
    x = planted(rows, d, "shell", bench.seed)

    def trial(label: str, cost: Cost, mean: Array, covariance: Array) -> Trial:
        return Trial(label, cost, [float(np.linalg.norm(mean if method == "mean" else covariance - np.eye(d)))])

    if method == "mean":
        cost, centre = bench.fit(latent.robust_mean, x, 0.1)
        yield trial("latent", cost, centre.mean, np.empty(0))
    else:
        cost, ours = bench.fit(latent.robust_covariance, x, 0.1)
        yield trial("latent", cost, ours.mean, ours.covariance)
    clean = x[: rows - rows // 10]
    yield trial("for scale: the clean rows alone", Cost(), clean.mean(axis=0), np.cov(clean.T))
    cost, fit = timed(lambda: MinCovDet(random_state=bench.seed).fit(x))
    yield trial("MinCovDet", cost, fit.location_, fit.covariance_)
    yield trial("covMcd", *robustbase(bench, "covMcd(x)", x))
    yield trial("covOGK", *robustbase(bench, "covOGK(x, sigmamu = scaleTau2)", x))


def large(attack: str, rows: int, d: int, bench: Bench) -> Iterator[Trial]:
    x = planted(rows, d, attack, bench.seed)
    for label, known in {"latent": None, "latent, covariance known": np.eye(d)}.items():
        cost, ours = bench.fit(latent.robust_mean, x, 0.1, covariance=known)
        yield Trial(label, cost, [float(np.linalg.norm(ours.mean))])
    yield Trial("for scale: the clean rows alone", Cost(), [float(np.linalg.norm(x[: -rows // 10].mean(axis=0)))])
    yield Trial("for scale: OpenBLAS's X'X", timed(partial(np.matmul, x.T, x))[0])


def scs_fourth_moment(x: Array) -> Trial:
    """The relaxation in its plain form: a variable for each monomial of degree 4, and one semidefinite matrix."""
    d = x.shape[1]
    pairs = list(itertools.combinations_with_replacement(range(d), 2))
    monomials = {tuple(sorted(m)): i for i, m in enumerate(itertools.combinations_with_replacement(range(d), 4))}
    centred = x - x.mean(axis=0)
    orders = Counter(tuple(sorted(m)) for m in itertools.product(range(d), repeat=4))
    gains = np.array([orders[m] * centred[:, m].prod(axis=1).mean() for m in monomials])
    # Row 0 says that |v|^4 = 1. The others are the matrix's lower triangle, scaled as SCS wants.
    entries = [(0, monomials[tuple(sorted((i, i, j, j)))], 1.0) for i in range(d) for j in range(d)]
    for row, (p, q) in enumerate(itertools.combinations_with_replacement(pairs, 2), start=1):
        entries.append((row, monomials[tuple(sorted(p + q))], -1 if p == q else -np.sqrt(2)))
    rows, columns, values = zip(*entries, strict=True)
    a = scipy.sparse.csc_matrix((values, (rows, columns)))
    problem = {"A": a, "b": np.eye(1, a.shape[0])[0], "c": -gains}
    cost, solution = timed(
        lambda: scs.solve(problem, {"z": 1, "s": [len(pairs)]}, verbose=False, eps_abs=1e-5, eps_rel=1e-5)
    )
    return Trial("SCS", cost, [-solution["info"]["pobj"]])


def fourth_moment(d: int, bench: Bench) -> Iterator[Trial]:
    x = np.random.default_rng(d + 1000 * bench.seed).standard_normal((2000, d))
    cost, ours = bench.fit(latent.sos_fourth_moment, x, tolerance=1e-4)
    yield Trial("latent", cost, [ours.bound])
    yield scs_fourth_moment(x)


ERROR, BOUND = [Metric("error", ".3f", share=0.05)], [Metric("bound", ".4f", share=0.001)]
PROBLEMS = [
    Problem("mean, 2,000 x 200", ERROR, partial(estimate, "mean", 2000, 200)),
    Problem("covariance, 10,000 x 20", ERROR, partial(estimate, "covariance", 10_000, 20)),
    *(Problem(f"large, {attack}", ERROR, partial(large, attack, 100_000, 1000)) for attack in ("shell", "scattered")),
    *(Problem(f"fourth moment, d = {d}", BOUND, partial(fourth_moment, d)) for d in (6, 12, 20)),
]

if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    in_r = output_of("Rscript", "-e", 'cat("robustbase", format(packageVersion("robustbase")), "on", R.version.string)')
    report("robust", options, PROBLEMS, [*versions(options.build, "scikit-learn", "scs"), in_r])
