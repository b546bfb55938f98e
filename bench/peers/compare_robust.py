"""Runs latent beside MinCovDet, robustbase, a Gram product and SCS, and prints errors and times as Markdown."""

import itertools
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse
import scs
from numpy.typing import NDArray
from sklearn.covariance import MinCovDet
from timing import run_comparisons, run_driver, timed

Array = NDArray[np.float64]


def planted(rows: int, dimension: int, attack: str) -> Array:
    """Standard Gaussian rows, of which the last tenth are replaced."""
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, dimension))
    directions = random.standard_normal((10, dimension))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    bad = x[rows - rows // 10 :]
    if attack == "shell":
        bad[:] = np.sqrt(0.1) * bad + np.sqrt(dimension) * directions[0]
    else:
        bad += 10 * directions[np.arange(len(bad)) % 10]
    return x


def run_ours(driver: Path, method: str, x: Array) -> tuple[dict[str, float], Array]:
    with tempfile.TemporaryDirectory() as name:
        np.save(Path(name) / "data.npy", x)
        return run_driver(driver, method, name), np.load(Path(name) / "result.npy")


def robustbase(call: str, x: Array) -> tuple[float, Array, Array]:
    script = f"""library(robustbase); x <- as.matrix(read.table(file("stdin"))); set.seed(0)
        seconds <- system.time(fit <- {call})[["elapsed"]]; cat(seconds, fit$center, fit$cov)"""
    text = "\n".join(" ".join(map(repr, row)) for row in x.tolist())
    output = subprocess.run(["Rscript", "-e", script], input=text, text=True, capture_output=True, check=True).stdout
    numbers, d = np.array(output.split(), dtype=float), x.shape[1]
    return numbers[0], numbers[1 : 1 + d], numbers[1 + d :].reshape(d, d)


def min_cov_det(x: Array) -> tuple[float, Array, Array]:
    seconds, fit = timed(lambda: MinCovDet(random_state=0).fit(x))
    return seconds, fit.location_, fit.covariance_


PEERS: dict[str, Callable[[Array], tuple[float, Array, Array]]] = {
    "MinCovDet": min_cov_det,
    "covMcd": partial(robustbase, "covMcd(x)"),
    "covOGK": partial(robustbase, "covOGK(x, sigmamu = scaleTau2)"),
}


def compare_peers(driver: Path) -> None:
    for method, rows, d in [("mean", 2000, 200), ("covariance", 10_000, 20)]:
        x = planted(rows, d, "shell")
        clean = x[: rows - rows // 10]
        cost, ours = run_ours(driver, method, x)
        runs = {"the clean rows": (0.0, clean.mean(axis=0), np.cov(clean.T)), "latent": (cost["seconds"], ours, ours)}
        runs |= {label: peer(x) for label, peer in PEERS.items()}
        print(f"\n| {method}, {rows:,} x {d} | error | seconds | time / latent's |\n|---|--:|--:|--:|")
        for label, (seconds, mean, covariance) in runs.items():
            error = np.linalg.norm(mean if method == "mean" else covariance - np.eye(d))
            print(f"| {label} | {error:.3f} | {seconds:.3g} | {seconds / cost['seconds']:.0f} |", flush=True)


def compare_gram(driver: Path) -> None:
    print("\n| 100,000 x 1,000 | error / clean rows' | time / OpenBLAS's X'X | memory / data's |\n|---|--:|--:|--:|")
    for attack in ("shell", "scattered"):
        x = planted(100_000, 1000, attack)
        gram_seconds, _ = timed(partial(np.matmul, x.T, x))
        for method in ("mean", "known"):
            cost, mean = run_ours(driver, method, x)
            error = np.linalg.norm(mean) / np.linalg.norm(x[:90_000].mean(axis=0))
            cells = f"{error:.2f} | {cost['seconds'] / gram_seconds:.1f} | {cost['peak_bytes'] / x.nbytes:.2f}"
            print(f"| {attack}, covariance {'known' if method == 'known' else 'unknown'} | {cells} |", flush=True)


def scs_fourth_moment(x: Array) -> tuple[float, float]:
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
    seconds, solution = timed(
        lambda: scs.solve(problem, {"z": 1, "s": [len(pairs)]}, verbose=False, eps_abs=1e-5, eps_rel=1e-5)
    )
    return seconds, -solution["info"]["pobj"]


def compare_scs(driver: Path) -> None:
    print("\n| fourth moment of 2,000 Gaussian rows | latent's bound | SCS's value | SCS's time / latent's |")
    print("|---|--:|--:|--:|")
    for d in (6, 12, 20):
        x = np.random.default_rng(d).standard_normal((2000, d))
        cost, bound = run_ours(driver, "sos", x)
        seconds, value = scs_fourth_moment(x)
        print(f"| d = {d} | {bound.item():.4f} | {value:.4f} | {seconds / cost['seconds']:.2g} |", flush=True)


if __name__ == "__main__":
    run_comparisons(__doc__, {"peers": compare_peers, "gram": compare_gram, "scs": compare_scs})
