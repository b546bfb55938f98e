"""Topics, dictionaries, NMF, CP, completion and ICA."""

from collections.abc import Callable

import latent
import numpy as np
from cases import Array, Case, count, log_uniform, shares, some, unit_rows, worst_angle, worst_variation
from numpy.random import Generator
from scipy import sparse


def noise_of(random: Generator, shape: tuple[int, ...], traits: list[str]) -> Array:
    return random.standard_t(4, shape) / np.sqrt(2) if "tails" in traits else random.standard_normal(shape)


def topics(random: Generator) -> Case:
    """The oracle is the polish from the true topics."""
    k, length = count(random, 2, 30), count(random, 15, 300)
    words, documents = count(random, 20 * k, 2000), count(random, 100 * k, 10_000)
    truth = random.dirichlet(np.full(words, log_uniform(random, 0.01, 0.2)), k)
    mixed = random.dirichlet(shares(random, k, 30) * log_uniform(random, 0.3, 3), documents) @ truth
    counts = random.poisson(length * mixed)
    traits = some(random, 0.15, "copies")
    if traits:
        counts[: documents // 50] = counts[-1]
    x = sparse.csr_array(counts, dtype=np.float32)
    oracle, model = latent.polish_topics(x, latent.TopicModel(truth)), latent.fit_topics(x, k)
    facts = ", ".join([f"{documents} x {words}, k {k}, length {length}", *traits])
    return Case(facts, worst_variation(truth, oracle.topics), 0.2, worst_variation(truth, model.topics), model.report)


def dictionary(random: Generator) -> Case:
    """The oracle is the alternation from the true atoms."""
    d = count(random, 8, 64)
    k, sparsity, n = count(random, d / 2, 2 * d), count(random, 1, max(2, d / 6)), count(random, 2000, 10_000)
    traits, noise = some(random, 0.25, "positive", "tails", "nonnegative atoms"), random.choice([0, 0.03, 0.1])
    shape = (k, d)
    atoms = unit_rows(random.gamma(0.3, size=shape) if "nonnegative atoms" in traits else random.standard_normal(shape))
    used = np.argsort(random.gumbel(size=(n, k)) + np.log(shares(random, k, 10)), axis=1)[:, -sparsity:]
    values = random.uniform(0.5, 2, (n, sparsity)) * (1 if "positive" in traits else random.choice([-1, 1], used.shape))
    x = np.einsum("ns,nsd->nd", values, atoms[used]) + noise * noise_of(random, (n, d), traits) * np.sqrt(sparsity / d)
    oracle = latent.fit_dictionary(x, k, sparsity, atoms=atoms, replace_atoms=False)
    model = latent.fit_dictionary(x, k, sparsity)
    facts = ", ".join([f"{n} x {d}, {k} atoms, {sparsity} a signal, noise {noise}", *traits])
    return Case(facts, worst_angle(atoms, oracle.atoms), 8, worst_angle(atoms, model.atoms), model.report)


def nmf(random: Generator) -> Case:
    """The oracle is one pure row of each component."""
    k = count(random, 2, 30)
    n, d, noise = count(random, 20 * k, 5000), count(random, 3 * k, 300), log_uniform(random, 1e-3, 0.05)
    traits = some(random, 0.25, "brightness", "relative noise", "tails")
    truth = random.gamma(log_uniform(random, 0.3, 3), size=(k, d))
    weights = np.vstack([np.eye(k), random.dirichlet(k * shares(random, k, 50) * log_uniform(random, 0.1, 1), n - k)])
    clean = weights @ truth * (100 ** random.random((n, 1)) if "brightness" in traits else 1)
    x = np.abs(
        clean + noise * noise_of(random, (n, d), traits) * (clean if "relative noise" in traits else truth.mean())
    )
    model = latent.separable_nmf(random.permutation(x), k)
    facts = ", ".join([f"{n} x {d}, k {k}, noise {noise:.3f}", *traits])
    return Case(facts, worst_angle(truth, x[:k]), 6, worst_angle(truth, model.components), model.report)


def cp(random: Generator) -> Case:
    """The oracle is the polish from the true factors."""
    shape = [count(random, 8, 50) for _ in range(3)]
    k, cosine, noise = (
        count(random, 2, min(30, sorted(shape)[1])),
        random.uniform(0, 0.7),
        random.choice([0, 0.01, 0.1]),
    )
    hidden = random.choice([0, 0.3, 0.8, 0.93], p=[0.5, 0.15, 0.15, 0.2]) if k <= 10 else 0
    # With hardly more entries than parameters, the oracle would stay right only because it begins at the truth.
    hidden = min(hidden, max(0, 1 - 2.5 * k * sum(shape) / np.prod(shape)))
    factors = [
        unit_rows(np.sqrt(1 - cosine) * random.standard_normal((k, n)) + np.sqrt(cosine) * random.standard_normal(n)).T
        for n in shape
    ]
    weights = shares(random, k, 50)
    tensor = np.einsum("r,ir,jr,kr->ijk", weights, *factors)
    tensor += noise * tensor.std() * random.standard_normal(shape)
    tensor[random.random(shape) < hidden] = np.nan
    oracle = latent.polish_cp(tensor, latent.CpModel(weights, factors), missing={"nan": True})
    model = latent.fit_cp(tensor, k, missing={"nan": True})

    def error(found: latent.CpModel) -> float:
        return max(worst_angle(true.T, own.T) for true, own in zip(factors, found.factors, strict=True))

    facts = f"{shape}, k {k}, cosine {cosine:.1f}, noise {noise}, {hidden:.0%} missing"
    return Case(facts, error(oracle), 10, error(model), model.report)


def completion(random: Generator) -> Case:
    """The oracle knows the columns' factors. The error is that of all entries, in their columns' deviations."""
    k = count(random, 1, 15)
    n, d, noise = count(random, 30 * k, 2000), count(random, 15 * k, 500), random.choice([0, 0.01, 0.1])
    traits = some(random, 0.25, "units", "offsets", "tails")
    columns = random.standard_normal((d, k)) * np.sqrt(shares(random, k, 50))
    truth = random.standard_normal((n, k)) @ columns.T
    seen = random.random((n, d)) < min(0.8, log_uniform(random, 5, 15) * (k + 1) / min(n, d))
    values = (truth + noise * noise_of(random, (n, d), traits)) * seen
    grams = np.einsum("ij,jr,js->irs", seen, columns, columns, optimize=True) + (noise**2 + 1e-9) * np.eye(k)
    oracle = np.linalg.solve(grams, (values @ columns)[..., None])[..., 0] @ columns.T
    units = 10 ** random.uniform(-2, 2, d) if "units" in traits else np.ones(d)
    offsets = 30 * random.standard_normal(d) * ("offsets" in traits)
    model = latent.complete_matrix(sparse.csr_array((values + offsets * seen) * units), k)

    def error(found: Array) -> float:
        return float(np.sqrt(np.mean((found - truth) ** 2)))

    facts = ", ".join([f"{n} x {d}, k {k}, {seen.mean():.0%} seen, noise {noise}", *traits])
    return Case(facts, error(oracle), 0.15, error(model.predict(*np.indices((n, d))) / units - offsets), model.report)


def ica(random: Generator) -> Case:
    """The oracle regresses the rows on the true sources."""
    k = count(random, 2, 15)
    n, d, noise = (
        count(random, 300 * k, 30_000),
        random.choice([k, count(random, k, 30)]),
        random.choice([0, 0.01, 0.05]),
    )
    kinds: list[Callable[..., Array]] = [random.laplace, random.uniform, random.exponential]
    kinds += [random.lognormal] * (random.random() < 0.3)
    if random.random() < 0.3:
        kinds = [kinds[1], kinds[-1]][: random.integers(1, 3)]
    sources = np.column_stack([kinds[random.integers(len(kinds))](size=n) for _ in range(k)])
    sources = (sources - sources.mean(axis=0)) / sources.std(axis=0)
    truth = random.standard_normal((k, d))
    x = sources @ truth + noise * random.standard_normal((n, d))
    units = 10 ** random.uniform(-3, 3, d) if random.random() < 0.3 else np.ones(d)
    model, oracle = latent.fit_ica(x * units, k), np.linalg.lstsq(sources, x)[0]
    facts = f"{n} x {d}, k {k}, noise {noise}, {' '.join(kind.__name__ for kind in kinds)}"
    return Case(facts, worst_angle(truth, oracle), 30, worst_angle(truth, model.components / units), model.report)
