"""Runs latent, TensorLy and pyttb on the same tensors, and prints their success and time as Markdown."""

import argparse
import itertools
import math
import os
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pyttb
import tensorly
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from tensorly.decomposition import parafac, symmetric_parafac_power_iteration
from timing import run_driver, timed

Array = NDArray[np.float64]
Model = tuple[Array, list[Array]]
# A peer takes a tensor, a rank, a seed and a limit on its iterations.
Peer = Callable[[Array, int, int, int], Model]
MAX_ITERATIONS = 1000


@dataclass
class Problem:
    shape: tuple[int, ...]
    rank: int
    noise: float
    method: str = "cp"
    cosine: float | None = None
    weight_ratio: float = 1

    def factor(self, size: int, random: np.random.Generator) -> Array:
        columns = random.standard_normal((size, self.rank))
        if self.cosine is not None:
            cosines = self.cosine + (1 - self.cosine) * np.eye(self.rank)
            columns = np.linalg.qr(columns)[0] @ np.linalg.cholesky(cosines).T
        return np.asarray(columns / np.linalg.norm(columns, axis=0))

    def draw(self, seed: int) -> tuple[Array, list[Array]]:
        random = np.random.default_rng(1000 + seed)
        factors = [self.factor(size, random) for size in self.shape]
        noise = random.standard_normal(self.shape)
        weights = np.geomspace(self.weight_ratio, 1, self.rank)
        if self.method != "cp":
            factors = [factors[0]] * len(self.shape)
            noise = np.sum([noise.transpose(p) for p in itertools.permutations(range(noise.ndim))], axis=0)
            weights = random.uniform(1, self.weight_ratio, self.rank)
        clean = tensorly.cp_to_tensor((weights, factors))
        return clean + self.noise * np.linalg.norm(clean) / np.linalg.norm(noise) * noise, factors


PROBLEMS = {
    "collinear": Problem((50, 50, 50), 10, 0.001, cosine=0.9),
    "uneven": Problem((50, 50, 50), 20, 0.001, weight_ratio=100),
    "crowded": Problem((50, 50, 50), 40, 0.01),
    "orthogonal": Problem((30, 30, 30), 30, 0.05, "power", cosine=0, weight_ratio=2),
    "overcomplete": Problem((20, 20, 20, 20), 100, 0.01, "symmetric"),
}


def tensorly_als(tensor: Array, rank: int, seed: int, limit: int, **options: object) -> Model:
    weights, factors = parafac(tensor, rank, n_iter_max=limit, random_state=seed, **options)
    return weights, factors


def pyttb_als(tensor: Array, rank: int, seed: int, limit: int, init: str) -> Model:
    np.random.seed(seed)  # noqa: NPY002 - pyttb draws from the global generator
    model = pyttb.cp_als(pyttb.tensor(tensor), rank, stoptol=1e-9, maxiters=limit, init=init, printitn=0)[0]
    return model.weights, model.factor_matrices


def tensorly_power(tensor: Array, rank: int, seed: int, _limit: int) -> Model:
    np.random.seed(seed)  # noqa: NPY002 - as does this method
    weights, factor = symmetric_parafac_power_iteration(tensor, rank)
    return weights, [factor] * tensor.ndim


def tensorly_default(tensor: Array, rank: int, seed: int, _limit: int) -> Model:
    return tensorly_als(tensor, rank, seed, 100)


TUNED: dict[str, Peer] = {
    "TensorLy, SVD start": partial(tensorly_als, init="svd", tol=1e-10),
    "TensorLy, SVD start, line search": partial(tensorly_als, init="svd", linesearch=True, tol=1e-10),
    "TensorLy, random start": partial(tensorly_als, init="random", tol=1e-10),
    "TensorLy, random start, line search": partial(tensorly_als, init="random", linesearch=True, tol=1e-10),
    "pyttb, SVD start": partial(pyttb_als, init="nvecs"),
    "pyttb, random start": partial(pyttb_als, init="random"),
}


def residual(tensor: Array, model: Model) -> float:
    return float(np.linalg.norm(tensor - tensorly.cp_to_tensor(model)) / np.linalg.norm(tensor))


def worst_congruence(truth: list[Array], model: Model) -> float:
    cosines = [np.abs(a.T @ b) / np.linalg.norm(b, axis=0) for a, b in zip(truth, model[1], strict=True)]
    congruences = np.nan_to_num(np.prod(cosines, axis=0))
    return float(congruences[linear_sum_assignment(-congruences)].min())


def time_to_reach(goal: float, tensor: Array, fit: Callable[[int], Model]) -> tuple[float, Model]:
    """The time of the fewest iterations that reach a residual, found with hindsight; infinite if none do."""
    too_few, enough = 0, 8
    while residual(tensor, model := fit(enough)) > goal:
        if enough == MAX_ITERATIONS:
            return math.inf, model
        too_few, enough = enough, min(4 * enough, MAX_ITERATIONS)
    while enough - too_few > 1 + enough // 20:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if residual(tensor, fit(middle)) <= goal else (middle, enough)
    return timed(partial(fit, enough))


def fit_ours(driver: Path, method: str, tensor: Array, rank: int, seed: int) -> tuple[dict[str, float], Model]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "tensor.npy", tensor)
        cost = run_driver(driver, method, folder, f"-k{rank}", f"--seed={seed}")
        factors = [np.load(folder / f"factor_{mode}.npy") for mode in range(tensor.ndim)]
        return cost, (np.load(folder / "weights.npy"), factors)


def compare(name: str, problem: Problem, real: Array | None, driver: Path, seeds: int) -> None:
    runs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for seed in range(seeds):
        tensor, truth = problem.draw(seed) if real is None else (real, [])
        cost, ours = fit_ours(driver, problem.method, tensor, problem.rank, seed)
        results = {"latent": (cost["seconds"], ours)}
        default = tensorly_default if problem.method == "cp" else tensorly_power
        results["TensorLy, defaults"] = timed(partial(default, tensor, problem.rank, seed, 0))
        for label, peer in TUNED.items() if problem.method == "cp" else ():
            goal = 1.0001 * residual(tensor, ours)
            results[label] = time_to_reach(goal, tensor, partial(peer, tensor, problem.rank, seed))
        for label, (seconds, model) in results.items():
            runs[label].append((seconds, worst_congruence(truth or ours[1], model)))

    print(f"\n| {name} | found | worst error | ms | time / latent's |\n|---|--:|--:|--:|--:|")
    our_time = median(seconds for seconds, _ in runs["latent"])
    for label, outcomes in runs.items():
        found = sum(congruence > 0.99 for _, congruence in outcomes)
        error = median(math.sqrt(max(0, 2 - 2 * c ** (1 / len(problem.shape)))) for _, c in outcomes)
        # Runs that never got there are left out, which flatters the peer.
        seconds = median([seconds for seconds, _ in outcomes if seconds < math.inf] or [math.inf])
        print(
            f"| {label} | {found}/{seeds} | {error:.2g} | {1000 * seconds:.3g} | {seconds / our_time:.3g} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help=f"of amino, {', '.join(PROBLEMS)} and memory (default: all)")
    parser.add_argument("--driver", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    amino = Path(os.environ.get("LATENT_DATA_DIR", "")) / "tensors/amino.npy"
    for name in arguments.problems or ["amino"] * amino.exists() + [*PROBLEMS, "memory"]:
        if name == "memory":
            tensor, _ = Problem((200, 200, 200), 32, 0.01).draw(0)
            cost, _ = fit_ours(arguments.driver, "cp", tensor, 32, 0)
            print(
                f"\n200^3, rank 32: {cost['seconds']:.3g} s, peak {cost['peak_bytes'] / tensor.nbytes:.2f} x the tensor"
            )
        elif name == "amino":
            real = np.load(amino).astype(np.float64)
            compare(name, Problem(real.shape, 3, 0), real, arguments.driver, arguments.seeds)
        else:
            compare(name, PROBLEMS[name], None, arguments.driver, arguments.seeds)


if __name__ == "__main__":
    main()
