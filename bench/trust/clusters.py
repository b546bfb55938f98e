"""Mixtures and hidden Markov models. The oracle is the polish, started from the truth."""

from functools import partial
from typing import NamedTuple

import latent
import numpy as np
from cases import Array, Case, count, log_uniform, shares, some, unit_rows, worst_group, worst_matched
from numpy.random import Generator

#: An oracle with a larger error is defeated.
DEFEAT = 0.2


class Clusters(NamedTuple):
    x: Array
    labels: Array
    covariance: str
    description: str
    truth: latent.results.GaussianMixture


def covariance_roots(random: Generator, covariance: str, k: int, d: int, condition: float) -> Array:
    """Deviations differ threefold between components. Some problems give all of them one shape."""
    shapes = 1 if random.random() < 0.3 else k
    axes = condition ** (random.random((shapes, d, 1)) / 2 * (covariance != "spherical"))
    turns = np.linalg.qr(random.standard_normal((shapes, d, d)))[0] if covariance == "full" else np.eye(d)
    return np.asarray(3 ** random.random((k, 1, 1)) * axes * turns)


def spaced_means(random: Generator, roots: Array, separation: float) -> Array:
    """At random, on a grid or on a line. The nearest pair lies `separation` deviations apart along its own axis."""
    k, d, _ = roots.shape
    layout = random.choice(["random", "grid", "line"], p=[0.7, 0.2, 0.1])
    if layout == "random" and d > 2:
        means = random.standard_normal((k, d))
    else:
        side = k if layout == "line" or d == 1 else int(np.ceil(np.sqrt(k)))
        places = np.stack(np.divmod(random.permutation(k), side)[::-1], axis=1) + 0.3 * random.random((k, 2))
        means = places[:, :d] @ np.linalg.qr(random.standard_normal((d, d)))[0][:2]
    covariances = roots.transpose(0, 2, 1) @ roots
    first, second = np.triu_indices(k, 1)
    offsets = (means[first] - means[second])[..., None]
    squares = (offsets * np.linalg.solve((covariances[first] + covariances[second]) / 2, offsets)).sum(axis=(1, 2))
    return np.asarray(means * separation / np.sqrt(squares.min()))


def draw_clusters(random: Generator, separation: float, chance_of_trait: float) -> Clusters:
    covariance = str(random.choice(["full", "diagonal", "spherical"], p=[0.6, 0.25, 0.15]))
    k, d = count(random, 2, 30), count(random, 1, 30)
    weights = shares(random, k, 50)
    fewest = max(15, 2.5 * d if covariance == "full" else 0)
    sizes = np.round(weights * max(count(random, 100, 20_000), fewest / weights.min())).astype(int)
    n = sizes.sum()
    # Many more rows, recorded in the same way, give the true model.
    labels = np.concatenate([random.permutation(np.repeat(np.arange(k), sizes)), np.arange(k * 50 * (d + 10)) % k])
    condition = random.choice([1, 10, 100])
    roots = covariance_roots(random, covariance, k, d, condition)
    traits = some(random, chance_of_trait, "tails", "rounded", "copies")
    if covariance != "spherical":
        traits += some(random, chance_of_trait, "flag", "rating") + some(random, 0.3, "units")

    noise = random.standard_normal((len(labels), d))
    if "tails" in traits:
        noise /= np.sqrt(random.chisquare(6, (len(labels), 1)) / 4)
    x = spaced_means(random, roots, separation)[labels]
    for j in range(k):
        x[labels == j] += noise[labels == j] @ roots[j]
    if "rounded" in traits:
        step = random.uniform(0.5, 2)
        x = np.round(x / step) * step
    if "flag" in traits:
        x = np.column_stack([x, random.random(len(x)) < random.uniform(0.05, 0.5)])
    if "rating" in traits:
        x = np.column_stack([x, random.choice(5, len(x), p=random.dirichlet(np.full(5, 2)))])
    if "units" in traits:
        x = (x + 10 * random.standard_normal(x.shape[1])) * 10 ** random.uniform(-3, 3, x.shape[1])
    truth = mixture_of(x[n:], labels[n:], sizes, covariance)
    x, labels = x[:n], labels[:n]
    if "copies" in traits:
        rows = np.concatenate([np.arange(len(x)), random.integers(len(x), size=len(x) // 2)])
        x, labels = x[rows], labels[rows]
    facts = f"{covariance}, {len(x)} x {x.shape[1]}, k {k}, sizes {sizes.max()} to {sizes.min()}"
    description = ", ".join([facts, f"{separation:.1f} apart, condition {condition}", *traits])
    return Clusters(x, labels, covariance, description, truth)


def mixture_of(x: Array, labels: Array, sizes: Array, covariance: str) -> latent.results.GaussianMixture:
    groups = [x[labels == j] for j in range(labels.max() + 1)]
    full = [np.atleast_2d(np.cov(group.T)) + np.diag(1e-9 * x.var(axis=0)) for group in groups]
    diagonal = [np.diag(c)[None] for c in full]
    forms = {"full": full, "diagonal": diagonal, "spherical": [c.mean(keepdims=True) for c in diagonal]}
    means = np.array([group.mean(axis=0) for group in groups])
    return latent.results.GaussianMixture(sizes, means, forms[covariance])


def mixture(random: Generator) -> Case:
    x, labels, covariance, description, truth = draw_clusters(random, log_uniform(random, 4, 12), 0.15)

    def error(model: latent.results.GaussianMixture) -> float:
        return worst_group(labels, latent.responsibilities(model, x).argmax(axis=1))

    oracle = latent.polish_gaussian_mixture(x, truth)
    model = latent.fit_gaussian_mixture(x, labels.max() + 1, covariance=covariance)
    gap = len(x) * (model.report.log_likelihood - oracle.report.log_likelihood)
    return Case(f"{description}; {gap:+.0f} nats", error(oracle), DEFEAT, error(model), model.report)


class Chain(NamedTuple):
    truth: latent.Hmm
    sequences: list[Array]
    description: str


def draw_transitions(random: Generator, kind: str, k: int, length: int) -> Array:
    """The chain spends up to 50 times as long in one state as in another."""
    weights = random.permutation(shares(random, k, 50))
    if kind == "left to right":
        leaving = np.minimum(0.9, 1 / (0.7 * length * (weights + 1 / k) / 2))
        leaving[-1] = 0
        return np.asarray(np.diag(1 - leaving) + np.diag(leaving[:-1], 1))
    jumps = random.dirichlet(np.ones(k), k) * weights
    if kind == "sparse":
        jumps *= random.random((k, k)) < 2 / k
        jumps += np.roll(np.diag(weights), -1, axis=0) / k
    jumps /= jumps.sum(axis=1, keepdims=True)
    if kind == "sparse":
        return np.asarray(jumps)
    habit = 1 - log_uniform(random, 0.02, 0.3) if kind == "sticky" else random.uniform(0.4, 0.9)
    return np.asarray(habit * (np.eye(k) if kind == "sticky" else random.permutation(np.eye(k))) + (1 - habit) * jumps)


def draw_chain(random: Generator, most_states: int, concentration: float) -> Chain:
    k = count(random, 2, most_states)
    alphabet = max(3, count(random, 0.7 * k, 100))
    kind = str(random.choice(["sticky", "cyclic", "sparse", "left to right"]))
    n = count(random, 500 * k, 2000 * k + 30_000)
    length = count(random, 2 * k + 4, 10 * k) if kind == "left to right" else random.choice([n, count(random, 8, 500)])
    initial = np.eye(k)[0] if kind == "left to right" else np.full(k, 1 / k)
    emissions = random.dirichlet(np.full(alphabet, concentration), k)
    truth = latent.Hmm(initial, draw_transitions(random, kind, k, length), emissions)
    seeds = random.integers(2**62, size=max(1, n // length))
    sequences = [latent.sample(truth, length, seed=seed).symbols for seed in seeds]
    facts = f"{kind}, k {k}, {alphabet} symbols, {len(seeds)} x {length}, concentration {concentration:.2f}"
    return Chain(truth, sequences, facts)


def emission_error(truth: latent.Hmm, model: latent.Hmm) -> float:
    """Hellinger's distance of the worst state's emissions."""
    overlaps = unit_rows(np.sqrt(truth.emissions)) @ np.sqrt(model.emissions).T
    return worst_matched(np.sqrt(np.maximum(1 - overlaps, 0)))


def hmm(random: Generator) -> Case:
    truth, sequences, description = draw_chain(random, 30, log_uniform(random, 0.05, 1))
    k, alphabet = truth.emissions.shape

    error = partial(emission_error, truth)
    # No state may be so like another that the two could change places unseen.
    nearest = np.sqrt(1 - (np.sqrt(truth.emissions) @ np.sqrt(truth.emissions).T - np.eye(k)).max())
    oracle = latent.polish_hmm(sequences, truth)
    if error(oracle) > min(DEFEAT, nearest):
        return Case(description, np.inf, DEFEAT, np.inf, oracle.report)
    model = latent.fit_hmm(sequences, k, alphabet=alphabet)
    gap = sum(map(len, sequences)) * (model.report.log_likelihood - oracle.report.log_likelihood)
    return Case(f"{description}; {gap:+.0f} nats", error(oracle), DEFEAT, error(model), model.report, is_tied=gap > -3)
