"""Communities, the robust mean and Gibbs sampling."""

import latent
import numpy as np
from cases import Case, count, log_uniform, shares, some, unit_rows, worst_group
from numpy.random import Generator
from scipy import sparse


def communities(random: Generator) -> Case:
    """The oracle labels each node from its neighbours' true labels."""
    k, degree, mixing = count(random, 2, 30), log_uniform(random, 10, 50), random.uniform(0.05, 0.4)
    weights = shares(random, k, 20)
    labels = np.repeat(np.arange(k), np.round(weights * max(count(random, 200, 5000), 25 / weights.min())).astype(int))
    n, sizes, traits = len(labels), np.bincount(labels), some(random, 0.25, "weights", "hubs")
    ends = random.pareto(2.5, n) + 1 if "hubs" in traits else np.ones(n)
    first = random.choice(n, int(n * degree / 2), p=ends / ends.sum())
    inside = (np.cumsum(sizes) - sizes)[labels[first]] + random.integers(sizes[labels[first]])
    second = np.where(random.random(len(first)) < mixing, random.integers(n, size=len(first)), inside)
    first, second = np.unique(np.sort([first, second], axis=0)[:, first != second], axis=1)
    values = random.lognormal(size=len(first)) if "weights" in traits else np.ones(len(first))
    graph = sparse.csr_array((values, (first, second)), (n, n))
    graph += graph.T
    neighbours = (graph > 0) @ np.eye(k)[labels]
    oracle = (neighbours * np.log1p((1 - mixing) / mixing * n / sizes) + np.log(sizes)).argmax(axis=1)
    found = latent.fit_communities(graph, k)
    facts = f"{n} nodes, k {k}, sizes {sizes.max()} to {sizes.min()}, degree {degree:.0f}, mixing {mixing:.2f}"
    errors = worst_group(labels, oracle), 0.2, worst_group(labels, found.labels)
    return Case(", ".join([facts, *traits]), *errors, found.report)


def robust_mean(random: Generator) -> Case:
    """The oracle is the clean rows' mean. A fit may add sqrt(epsilon) deviations, which no method can rule out."""
    d, epsilon = count(random, 1, 100), random.choice([log_uniform(random, 0.01, 0.45), random.uniform(0.2, 0.45)])
    n = count(random, max(20, 3 * d), 10_000)
    kind = random.choice(["normal", "tails", "flags", "skewed"])
    attack = random.choice(["none", "shift", "point", "cloud", "line", "scaled"])
    x = random.standard_t(5, (n, d)) * np.sqrt(0.6) if kind == "tails" else random.standard_normal((n, d))
    if kind == "flags":
        x[:, : d // 2] = np.sign(x[:, : d // 2])
    if kind == "skewed":
        x = random.exponential(size=(n, d)) - 1
    bad, distance = int(epsilon * n) * (attack != "none"), log_uniform(random, 3, 100) * d**0.25
    offsets = distance * unit_rows(random.standard_normal((bad if attack == "cloud" else 1, d)))
    if attack == "scaled":
        x[:bad] = distance * np.abs(x[:bad])
    else:
        x[:bad] = x[:bad] * (attack != "point") + offsets * (1000 ** random.random((bad, 1)) if attack == "line" else 1)
    model = latent.robust_mean(random.permutation(x), epsilon)
    errors = float(np.linalg.norm(x[bad:].mean(axis=0))), 2 * np.sqrt(epsilon) + 0.3, float(np.linalg.norm(model.mean))
    return Case(f"{n} x {d}, {kind}, epsilon {epsilon:.2f}, {attack} at {distance:.0f}", *errors, model.report)


def gibbs(random: Generator) -> Case:
    """The oracle is exact inference, and the error that of the worst marginal."""
    causes, findings, degree = count(random, 10, 200), count(random, 20, 300), count(random, 2, 10)
    edges = random.random((causes, findings)) < degree / causes
    weights = edges * random.uniform(0.05, random.choice([0.5, 0.99]), edges.shape)
    priors, leak = 0.1 * 0.01 ** random.random(causes), log_uniform(random, 1e-4, 0.02)
    net = latent.NoisyOr(priors, np.full(findings, leak), weights)
    active = random.choice(causes, count(random, 1, 5), replace=False)
    present = random.random(findings) > (1 - leak) * (1 - weights[active]).prod(axis=0)
    evidence = latent.Evidence(positive=np.flatnonzero(present)[:12], negative=np.flatnonzero(~present)[::2])
    sampled, exact = latent.gibbs_posterior(net, evidence), latent.exact_posterior(net, evidence)
    facts = f"{causes} causes, {findings} findings, degree {degree}, {len(evidence.positive)} positive"
    return Case(facts, 0, 0.06, float(np.abs(sampled.marginals - exact.marginals).max()), sampled.report)
