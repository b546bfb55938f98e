"""Mixtures, hidden Markov models and ICA beside scikit-learn, Armadillo, hmmlearn and Picard."""

from collections.abc import Iterator
from functools import partial

import latent
import numpy as np
from hmmlearn.hmm import CategoricalHMM
from picard import picard
from records import DATA, Array, Bench, Cost, Metric, Problem, Trial, timed
from report import build_facts, command_line, report, versions
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import ortho_group
from sklearn.decomposition import FastICA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture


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


def separated(kind: str, shape: tuple[int, int, int], bench: Bench) -> Iterator[Trial]:
    """The error is the worst mean's, over that of EM from the true means."""
    x, weights, means = draw_separated(kind, shape, 5, bench.seed)
    mixture = partial(GaussianMixture, len(weights), covariance_type=kind, random_state=bench.seed)
    precisions = np.ones(means.shape if kind == "diag" else len(weights))
    best = mixture(weights_init=weights, means_init=means, precisions_init=precisions, tol=1e-6).fit(x)

    def error(found: Array) -> float:
        return worst_matched(cdist(means, found)) / worst_matched(cdist(means, best.means_))

    cost, ours = bench.fit(latent.fit_gaussian_mixture, x, len(weights), covariance=kind.replace("diag", "diagonal"))
    yield Trial("latent", cost, [error(ours.means)])
    settings: dict[str, dict] = {"": {}, ", no k-means": {"init_params": "k-means++"}, ", 10 starts": {"n_init": 10}}
    for label, options in settings.items():
        cost, model = timed(partial(mixture(**options).fit, x))
        yield Trial(f"scikit-learn{label}", cost, [error(model.means_)])
    armadillo = bench.build / "armadillo_mixture"
    if not armadillo.exists():
        yield Trial("Armadillo", Cost(), note="not installed")
        return
    np.save(bench.folder / "data", x)
    for steps in (5, 200):
        cost = bench.run(armadillo, bench.folder, len(weights), bench.seed, steps)
        yield Trial(f"Armadillo, at most {steps} EM steps", cost, [error(np.load(bench.folder / "means.npy"))])


def concentric(bench: Bench) -> Iterator[Trial]:
    """The error is the worst covariance's, relative and in Frobenius norm."""
    random = np.random.default_rng(1000 + bench.seed)
    roots = ortho_group.rvs(10, 3, random_state=random) * np.sqrt(np.geomspace(0.5, 2, 10))
    x = np.einsum("nij,nj->ni", roots[random.integers(3, size=100_000)], random.standard_normal((100_000, 10)))
    truth = (roots @ roots.transpose(0, 2, 1)).reshape(3, -1)

    def error(found: Array) -> float:
        return worst_matched(cdist(truth, found.reshape(3, -1)) / np.linalg.norm(truth[0]))

    cost, ours = bench.fit(latent.fit_gaussian_mixture, x, 3)
    yield Trial("latent", cost, [error(np.array(ours.covariances))])
    for label, options in {"": {}, ", tolerance 1e-6": {"tol": 1e-6, "max_iter": 1000}}.items():
        cost, model = timed(partial(GaussianMixture(3, random_state=bench.seed, **options).fit, x))
        yield Trial(f"scikit-learn{label}", cost, [error(model.covariances_)])


def hidden_states(k: int, alphabet: int, n: int, bench: Bench) -> Iterator[Trial]:
    """The error is the worst state's emissions', in total variation."""
    random = np.random.default_rng(1000 + bench.seed)
    onwards = (0.6 * random.permutation(np.eye(k)) + 0.4 * random.dirichlet(np.ones(k), k)).cumsum(axis=1)
    emissions = random.dirichlet(np.full(alphabet, 0.3), k)
    states = [0]
    for u in random.random(n - 1):
        states.append(min(int(np.searchsorted(onwards[states[-1]], u)), k - 1))
    symbols = (random.random((n, 1)) > emissions.cumsum(axis=1)[states, :-1]).sum(axis=1)

    def error(found: Array) -> float:
        return worst_matched(cdist(emissions, np.pad(found, [(0, 0), (0, alphabet - found.shape[1])]), "cityblock")) / 2

    cost, ours = bench.fit(latent.fit_hmm, symbols, k)
    yield Trial("latent", cost, [error(ours.emissions)])
    limits = {"10 steps (its default)": 10} | ({"to a gain of 1 nat": 1000} if n <= 100_000 or bench.full else {})
    for label, steps in limits.items():
        peer = partial(CategoricalHMM, k, n_iter=steps, tol=1, implementation="scaling", random_state=bench.seed)
        cost, model = timed(partial(lambda make: make().fit(symbols[:, None]), peer))
        yield Trial(f"hmmlearn, {label}", cost, [error(model.emissionprob_)])


def sources(counts: tuple[int, int], n: int, noise: float, norm: int | str, bench: Bench) -> Iterator[Trial]:
    """Errors are distances of unit directions. `noise` is the largest deviation, or with "fro" the typical."""
    random = np.random.default_rng(1000 + bench.seed)
    k, d = sum(counts), 10
    directions, shape = unit_rows(random.standard_normal((k, d))), random.standard_normal((d, d))
    shape *= noise / (np.linalg.norm(shape) / np.sqrt(d) if norm == "fro" else np.linalg.norm(shape, 2))
    signals = np.hstack([random.laplace(0, 0.5**0.5, (n, counts[0])), random.uniform(-1, 1, (n, counts[1])) * 3**0.5])
    x = signals @ directions + random.standard_normal((n, d)) @ shape

    def errors(found: Array) -> list[float]:
        distances = np.sqrt(np.maximum(0, 2 - 2 * np.abs(directions @ unit_rows(found).T)))
        return [worst_matched(distances), float(np.median(distances[linear_sum_assignment(distances)]))]

    cost, ours = bench.fit(latent.fit_ica, x, k)
    yield Trial("latent", cost, errors(ours.components))
    if k == d:
        cost, model = timed(partial(FastICA(random_state=bench.seed).fit, x))
        yield Trial("FastICA", cost, errors(model.mixing_.T))
        cost, (whitening, rotation, _) = timed(partial(picard, x.T, random_state=bench.seed))
        yield Trial("Picard", cost, errors(np.linalg.inv(rotation @ whitening).T))


def labelled(name: str, k: int, bench: Bench) -> Iterator[Trial]:
    cells = np.loadtxt(DATA / f"mixtures/{name}.csv", dtype=str, delimiter=",", skiprows=1)
    x, labels = cells[:, :-1].astype(np.float64), cells[:, -1]
    x = x if name == "digits" else (x - x.mean(axis=0)) / x.std(axis=0)
    cost, ours = bench.fit(latent.fit_gaussian_mixture, x, k, variance_floor=1e-6)
    offsets, covariances = x - ours.means[:, None], np.array(ours.covariances)
    distances = (offsets @ np.linalg.inv(covariances) * offsets).sum(axis=2).T
    joints = np.log(ours.weights) - (distances + np.linalg.slogdet(2 * np.pi * covariances)[1]) / 2
    yield Trial("latent", cost, [logsumexp(joints, axis=1).mean(), adjusted_rand_score(labels, joints.argmax(axis=1))])
    for label, starts in {"scikit-learn": 1, "scikit-learn, 10 starts": 10}.items():
        cost, model = timed(partial(GaussianMixture(k, n_init=starts, random_state=bench.seed).fit, x))
        yield Trial(label, cost, [model.score(x), adjusted_rand_score(labels, model.predict(x))])


def large(n: int, d: int, radius: float, bench: Bench) -> Iterator[Trial]:
    x, _, means = draw_separated("spherical", (n, d, 20), radius, bench.seed)
    cost, ours = bench.fit(latent.fit_gaussian_mixture, x, 20, covariance="spherical")
    yield Trial("latent", cost, [worst_matched(cdist(means, ours.means))])


ERROR = [Metric("error", ".3g", share=0.05)]
DIRECTIONS = [Metric("worst direction", ".3g", share=0.05), Metric("median direction", ".3g", share=0.05)]
LIKELIHOOD = [Metric("log-likelihood", ".4f", True, margin=0.01), Metric("ARI", ".3f", True)]
CLASSES = {"iris": 3, "wine": 3, "penguins": 3, "digits": 10}
SIZES = [(50_000, 50, 5), (200_000, 50, 5), (800_000, 50, 5), (10_000, 2000, 10), (40_000, 2000, 10)]
PROBLEMS = [
    Problem("spherical", ERROR, partial(separated, "spherical", (20_000, 50, 20))),
    Problem("axis-aligned", ERROR, partial(separated, "diag", (30_000, 60, 10))),
    Problem("concentric", ERROR, concentric),
    *(Problem(name, LIKELIHOOD, partial(labelled, name, k), 5, DATA / "mixtures") for name, k in CLASSES.items()),
    Problem("hmm", ERROR, partial(hidden_states, 8, 30, 100_000)),
    Problem("few-symbols", ERROR, partial(hidden_states, 6, 4, 1_000_000)),
    Problem("clean-ica", DIRECTIONS, partial(sources, (5, 5), 100_000, 0, 2), 3),
    Problem("noisy-ica", DIRECTIONS, partial(sources, (5, 5), 100_000, 0.6, 2), 3),
    Problem("noisier-ica", DIRECTIONS, partial(sources, (5, 5), 100_000, 0.6, "fro"), 3),
    Problem("long-ica", DIRECTIONS, partial(sources, (5, 5), 1_000_000, 0.6, 2)),
    Problem("overcomplete-ica", DIRECTIONS, partial(sources, (20, 0), 1_000_000, 0.3, 2)),
    *(Problem(f"size {n:,} x {d:,}, {8e-6 * n * d:.0f} MB", ERROR, partial(large, n, d, r)) for n, d, r in SIZES),
]

if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    programs = versions(options.build, "scikit-learn", "hmmlearn", "python-picard")
    armadillo = f"Armadillo {build_facts(options.build)['Armadillo'] or 'not installed'}"
    report("moments", options, PROBLEMS, [*programs, armadillo])
