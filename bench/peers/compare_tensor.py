"""CP beside TensorLy and pyttb, on the same tensors."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import mean

import latent
import numpy as np
import pyttb
import tensorly
from records import DATA, Array, Bench, Cost, Metric, Problem, Trial, timed
from report import command_line, report, versions
from scipy.optimize import linear_sum_assignment
from tensorly.decomposition import parafac, symmetric_parafac_power_iteration

Model = tuple[Array, list[Array]]
# A peer takes a tensor, a rank, a seed and a limit on its iterations.
Peer = Callable[[Array, int, int, int], Model]
MAX_ITERATIONS = 1000
AMINO = DATA / "tensors/amino.npy"
RESIDUAL = Metric("relative residual", ".4f", share=1e-4)
FOUND = Metric("found", ".0%", True, over_seeds=mean)
ERROR = Metric("error", ".2g", share=0.05)


@dataclass
class Planted:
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


def tensorly_als(tensor: Array, rank: int, seed: int, limit: int, **options: object) -> Model:
    weights, factors = parafac(tensor, rank, n_iter_max=limit, random_state=seed, **options)
    return weights, factors


def pyttb_als(tensor: Array, rank: int, seed: int, limit: int, init: str) -> Model:
    np.random.seed(seed)  # noqa: NPY002 - pyttb draws from the global generator
    model = pyttb.cp_als(pyttb.tensor(tensor), rank, stoptol=1e-9, maxiters=limit, init=init, printitn=0)[0]
    return model.weights, model.factor_matrices


def tensorly_power(tensor: Array, rank: int, seed: int) -> Model:
    np.random.seed(seed)  # noqa: NPY002 - as does this method
    weights, factor = symmetric_parafac_power_iteration(tensor, rank)
    return weights, [factor] * tensor.ndim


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


def time_to_reach(goal: float, tensor: Array, fit: Callable[[int], Model]) -> tuple[Cost, Model]:
    """The fewest iterations that reach a residual, found with hindsight; the longest run if none do."""
    too_few, enough = 0, 8
    while residual(tensor, (run := timed(partial(fit, enough), runs=1))[1]) > goal:
        if enough == MAX_ITERATIONS:
            return run
        too_few, enough = enough, min(4 * enough, MAX_ITERATIONS)
    while enough - too_few > 1 + enough // 20:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if residual(tensor, fit(middle)) <= goal else (middle, enough)
    return timed(partial(fit, enough))


def fit_ours(bench: Bench, method: str, tensor: Array, rank: int) -> tuple[Cost, Model]:
    if method == "cp":
        cost, model = bench.fit(latent.fit_cp, tensor, rank)
        return cost, (model.weights, model.factors)
    cost, ours = bench.fit(latent.tensor_power if method == "power" else latent.fit_symmetric_cp, tensor, rank)
    return cost, (ours.weights, [ours.factor] * tensor.ndim)


def general(planted: Planted | None, bench: Bench) -> Iterator[Trial]:
    """With nothing planted, the amino acids, whose components are taken to be latent's."""
    tensor, truth = planted.draw(bench.seed) if planted else (np.load(AMINO).astype(np.float64), [])
    rank = planted.rank if planted else 3
    cost, ours = fit_ours(bench, "cp", tensor, rank)
    our_residual = residual(tensor, ours)
    goal = (1 + RESIDUAL.share) * our_residual

    def trial(label: str, cost: Cost, model: Model) -> Trial:
        left, found = residual(tensor, model), float(worst_congruence(truth or ours[1], model) > 0.99)
        return Trial(label, cost, [left / our_residual, found], "never gets there" if left > goal else "")

    yield trial("latent", cost, ours)
    yield trial("TensorLy, defaults", *timed(partial(tensorly_als, tensor, rank, bench.seed, 100)))
    for label, peer in TUNED.items():
        yield trial(label, *time_to_reach(goal, tensor, partial(peer, tensor, rank, bench.seed)))


def recovery(planted: Planted, bench: Bench) -> Iterator[Trial]:
    tensor, truth = planted.draw(bench.seed)
    runs = {"latent": fit_ours(bench, planted.method, tensor, planted.rank)}
    if planted.method != "cp":
        runs["TensorLy, power iteration"] = timed(partial(tensorly_power, tensor, planted.rank, bench.seed))
    for label, (cost, model) in runs.items():
        congruence = worst_congruence(truth, model)
        yield Trial(label, cost, [math.sqrt(max(0, 2 - 2 * congruence ** (1 / tensor.ndim))), float(congruence > 0.99)])


CP, RECOVERY = [RESIDUAL, FOUND], [ERROR, FOUND]
PROBLEMS = [
    Problem("amino", CP, partial(general, None), 5, AMINO),
    Problem("collinear", CP, partial(general, Planted((50, 50, 50), 10, 0.001, cosine=0.9)), 5),
    Problem("uneven", CP, partial(general, Planted((50, 50, 50), 20, 0.001, weight_ratio=100)), 5),
    Problem("crowded", CP, partial(general, Planted((50, 50, 50), 40, 0.01)), 5),
    Problem("orthogonal", RECOVERY, partial(recovery, Planted((30, 30, 30), 30, 0.05, "power", 0, weight_ratio=2)), 5),
    Problem("overcomplete", RECOVERY, partial(recovery, Planted((20, 20, 20, 20), 100, 0.01, "symmetric"))),
    Problem("large", RECOVERY, partial(recovery, Planted((200, 200, 200), 32, 0.01))),
]

if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    report("tensor", options, PROBLEMS, versions(options.build, "tensorly", "pyttb"))
