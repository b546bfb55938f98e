"""Runs latent and its peers on the same mixtures, sequences and signals, and prints error and time as Markdown."""

import argparse
import logging
import os
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from numpy.typing import NDArray
from picard import picard
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import ortho_group
from sklearn.decomposition import FastICA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from timing import run_driver, timed

Array = NDArray[np.float64]
# For each program: its name, seconds and error.
Outcomes = Iterator[tuple[str, float, float]]


@dataclass
class Bench:
    driver: Path
    folder: Path

    def fit(self, method: str, data: NDArray, k: int, seed: int, *options: str) -> dict[str, float]:
        np.save(self.folder / "data.npy", data)
        return run_driver(self.driver, method, self.folder, f"-k{k}", f"--seed={seed}", *options)

    def result(self, name: str) -> Array:
        return np.asarray(np.load(self.folder / f"{name}.npy"))


def worst_matched(distances: Array) -> float:
    return float(distances[linear_sum_assignment(distances)].max())


def unit_rows(x: Array) -> Array:
    return np.asarray(x / np.linalg.norm(x, axis=1, keepdims=True))


def draw_separated(kind: str, shape: tuple[int, int, int], radius: float, seed: int) -> tuple[Array, Array, Array]:
    n, d, k = shape
    random = np.random.default_rng(1000 + seed)
    weights = np.geomspace(10, 1, k) / np.geomspace(10, 1, k).sum()
    means = radius * unit_rows(random.standard_normal((k, d)))
    deviations = random.uniform(0.5, 1.5, (k, d)) if kind == "diag" else np.ones((k, 1))
    labels = random.choice(k, n, p=weights)
    return means[labels] + deviations[labels] * random.standard_normal((n, d)), weights, means


def separated(kind: str, shape: tuple[int, int, int], bench: Bench, seed: int) -> Outcomes:
    """The error is the worst mean's, over that of EM from the true means."""
    x, weights, means = draw_separated(kind, shape, 5, seed)
    mixture = partial(GaussianMixture, len(weights), covariance_type=kind, random_state=seed)
    precisions = np.ones(means.shape if kind == "diag" else len(weights))
    best = mixture(weights_init=weights, means_init=means, precisions_init=precisions, tol=1e-6).fit(x)

    def error(found: Array) -> float:
        return worst_matched(cdist(means, found)) / worst_matched(cdist(means, best.means_))

    yield "latent", bench.fit(kind, x, len(weights), seed)["seconds"], error(bench.result("means"))
    settings: dict[str, dict] = {"": {}, ", no k-means": {"init_params": "k-means++"}, ", 10 starts": {"n_init": 10}}
    for label, options in settings.items():
        seconds, model = timed(partial(mixture(**options).fit, x))
        yield f"scikit-learn{label}", seconds, error(model.means_)
    armadillo = bench.driver.with_name("armadillo_mixture")
    for steps in (5, 200) if armadillo.exists() else ():
        seconds = run_driver(armadillo, bench.folder, len(weights), seed, steps)["seconds"]
        yield f"Armadillo, at most {steps} EM steps", seconds, error(bench.result("means"))


def concentric(bench: Bench, seed: int) -> Outcomes:
    """The error is the worst covariance's, relative and in Frobenius norm."""
    random = np.random.default_rng(1000 + seed)
    roots = ortho_group.rvs(10, 3, random_state=random) * np.sqrt(np.geomspace(0.5, 2, 10))
    x = np.einsum("nij,nj->ni", roots[random.integers(3, size=100_000)], random.standard_normal((100_000, 10)))
    truth = (roots @ roots.transpose(0, 2, 1)).reshape(3, -1)

    def error(found: Array) -> float:
        return worst_matched(cdist(truth, found.reshape(3, -1)) / np.linalg.norm(truth[0]))

    yield "latent", bench.fit("full", x, 3, seed)["seconds"], error(bench.result("covariances"))
    for label, options in {"": {}, ", tolerance 1e-6": {"tol": 1e-6, "max_iter": 1000}}.items():
        seconds, model = timed(partial(GaussianMixture(3, random_state=seed, **options).fit, x))
        yield f"scikit-learn{label}", seconds, error(model.covariances_)


def hidden_states(k: int, alphabet: int, n: int, bench: Bench, seed: int) -> Outcomes:
    """The error is the worst state's emissions', in total variation."""
    random = np.random.default_rng(1000 + seed)
    onwards = (0.6 * random.permutation(np.eye(k)) + 0.4 * random.dirichlet(np.ones(k), k)).cumsum(axis=1)
    emissions = random.dirichlet(np.full(alphabet, 0.3), k)
    states = [0]
    for u in random.random(n - 1):
        states.append(min(int(np.searchsorted(onwards[states[-1]], u)), k - 1))
    symbols = (random.random((n, 1)) > emissions.cumsum(axis=1)[states, :-1]).sum(axis=1)

    def error(found: Array) -> float:
        return worst_matched(cdist(emissions, np.pad(found, [(0, 0), (0, alphabet - found.shape[1])]), "cityblock")) / 2

    yield "latent", bench.fit("hmm", symbols, k, seed)["seconds"], error(bench.result("emissions"))
    for label, steps in {"10 steps (its default)": 10, "to a gain of 1 nat": 1000}.items() if n <= 100_000 else ():
        peer = partial(CategoricalHMM, k, n_iter=steps, tol=1, implementation="scaling", random_state=seed)
        seconds, model = timed(partial(lambda make: make().fit(symbols[:, None]), peer))
        yield f"hmmlearn, {label}", seconds, error(model.emissionprob_)


def sources(counts: tuple[int, int], n: int, noise: float, norm: int | str, bench: Bench, seed: int) -> Outcomes:
    """The error is the worst unit direction's distance. `noise` is the largest deviation, or with "fro" the typical."""
    random = np.random.default_rng(1000 + seed)
    k, d = sum(counts), 10
    directions, shape = unit_rows(random.standard_normal((k, d))), random.standard_normal((d, d))
    shape *= noise / (np.linalg.norm(shape) / np.sqrt(d) if norm == "fro" else np.linalg.norm(shape, 2))
    signals = np.hstack([random.laplace(0, 0.5**0.5, (n, counts[0])), random.uniform(-1, 1, (n, counts[1])) * 3**0.5])
    x = signals @ directions + random.standard_normal((n, d)) @ shape

    def error(found: Array) -> float:
        return worst_matched(np.sqrt(np.maximum(0, 2 - 2 * np.abs(directions @ unit_rows(found).T))))

    yield "latent", bench.fit("ica", x, k, seed)["seconds"], error(bench.result("components"))
    if k == d:
        seconds, model = timed(partial(FastICA(random_state=seed).fit, x))
        yield "FastICA", seconds, error(model.mixing_.T)
        seconds, (whitening, rotation, _) = timed(partial(picard, x.T, random_state=seed))
        yield "Picard", seconds, error(np.linalg.inv(rotation @ whitening).T)


PROBLEMS: dict[str, Callable[[Bench, int], Outcomes]] = {
    "spherical": partial(separated, "spherical", (20_000, 50, 20)),
    "axis-aligned": partial(separated, "diag", (30_000, 60, 10)),
    "concentric": concentric,
    "hmm": partial(hidden_states, 8, 30, 100_000),
    "few-symbols": partial(hidden_states, 6, 4, 1_000_000),
    "clean-ica": partial(sources, (5, 5), 100_000, 0, 2),
    "noisy-ica": partial(sources, (5, 5), 100_000, 0.6, 2),
    "noisier-ica": partial(sources, (5, 5), 100_000, 0.6, "fro"),
    "long-ica": partial(sources, (5, 5), 1_000_000, 0.6, 2),
    "overcomplete-ica": partial(sources, (20, 0), 1_000_000, 0.3, 2),
}


def compare(name: str, bench: Bench, seeds: int) -> None:
    runs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for seed in range(seeds):
        for label, seconds, error in PROBLEMS[name](bench, seed):
            runs[label].append((seconds, error))
    print(f"\n| {name} | median error | worst | ms | time / latent's |\n|---|--:|--:|--:|--:|")
    ours = median(seconds for seconds, _ in runs["latent"])
    for label, outcomes in runs.items():
        seconds, errors = median(s for s, _ in outcomes), [error for _, error in outcomes]
        cells = f"{median(errors):.3g} | {max(errors):.3g} | {1000 * seconds:.0f} | {seconds / ours:.3g}"
        print(f"| {label} | {cells} |", flush=True)


def compare_on_real_data(bench: Bench, seeds: int) -> None:
    print("\n| data | our worst log-likelihood | its median | our worst ARI | its median | our ms | its |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, k in {"iris": 3, "wine": 3, "penguins": 3, "digits": 10}.items():
        path = Path(os.environ["LATENT_DATA_DIR"]) / f"mixtures/{name}.csv"
        cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1)
        x, labels = cells[:, :-1].astype(np.float64), cells[:, -1]
        x = x if name == "digits" else (x - x.mean(axis=0)) / x.std(axis=0)
        ours, theirs = [], []
        for seed in range(seeds):
            seconds = bench.fit("full", x, k, seed, "--floor=1e-6")["seconds"]
            offsets = x - bench.result("means")[:, None]
            covariances = bench.result("covariances").reshape(k, x.shape[1], -1)
            distances = (offsets @ np.linalg.inv(covariances) * offsets).sum(axis=2).T
            joints = np.log(bench.result("weights")) - (distances + np.linalg.slogdet(2 * np.pi * covariances)[1]) / 2
            ours.append((logsumexp(joints, axis=1).mean(), adjusted_rand_score(labels, joints.argmax(axis=1)), seconds))
            seconds, model = timed(partial(GaussianMixture(k, random_state=seed).fit, x))
            theirs.append((model.score(x), adjusted_rand_score(labels, model.predict(x)), seconds))
        worst, usual = np.min(ours, axis=0), np.median(theirs, axis=0)
        times = f"{1000 * np.median(ours, axis=0)[2]:.0f} | {1000 * usual[2]:.0f}"
        print(f"| {name} | {worst[0]:.4f} | {usual[0]:.4f} | {worst[1]:.3f} | {usual[1]:.3f} | {times} |", flush=True)


def measure_size(bench: Bench) -> None:
    print("\n| rows | columns | seconds | peak / data |\n|--:|--:|--:|--:|")
    for n, d, radius in [(50_000, 50, 5), (200_000, 50, 5), (800_000, 50, 5), (10_000, 2000, 10), (40_000, 2000, 10)]:
        x = draw_separated("spherical", (n, d, 20), radius, 0)[0]
        cost = bench.fit("spherical", x, 20, 0)
        print(f"| {n} | {d} | {cost['seconds']:.3g} | {cost['peak_bytes'] / x.nbytes:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help=f"of {', '.join(PROBLEMS)}, real and size (default: all)")
    parser.add_argument("--driver", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=5, help="real data gets four times as many")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.driver, Path(folder))
        for name in arguments.problems or [*PROBLEMS, "size"] + ["real"] * ("LATENT_DATA_DIR" in os.environ):
            if name == "real":
                compare_on_real_data(bench, 4 * arguments.seeds)
            elif name == "size":
                measure_size(bench)
            else:
                compare(name, bench, arguments.seeds)


if __name__ == "__main__":
    main()
