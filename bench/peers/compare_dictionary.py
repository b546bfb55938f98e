"""Sparse coding and dictionaries beside SPAMS and scikit-learn, on the same planted signals."""

from collections.abc import Iterator
from functools import partial

import latent
import numpy as np
import spams
from records import Array, Bench, Metric, Problem, Trial, timed
from report import command_line, report, versions
from sklearn.decomposition import MiniBatchDictionaryLearning
from sklearn.linear_model import orthogonal_mp_gram

SIGNALS, DIMENSION = 20_000, 64
CODES = [Metric("residual", ".6f", share=0.001)]
ATOMS = [Metric("share found", ".2f", True, margin=0.02), Metric("error", ".1g")]


def planted(atom_count: int, sparsity: int, seed: int) -> tuple[Array, Array]:
    random = np.random.default_rng(seed)
    atoms = random.standard_normal((atom_count, DIMENSION))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    codes = np.zeros((SIGNALS, atom_count))
    codes[:, :sparsity] = random.uniform(1, 2, (SIGNALS, sparsity)) * random.choice([-1, 1], (SIGNALS, sparsity))
    return random.permuted(codes, axis=1) @ atoms, atoms


def coding(method: str, sparsity: int, bench: Bench) -> Iterator[Trial]:
    signals, atoms = planted(256, sparsity, bench.seed)

    def residual(codes: Array) -> list[float]:
        return [float(np.linalg.norm(signals - codes @ atoms) / np.linalg.norm(signals))]

    cost, codes = bench.fit(latent.sparse_encode, signals, atoms, sparsity, coder=method)
    yield Trial("latent", cost, residual(codes))
    if method == "omp":
        cost, codes = timed(lambda: orthogonal_mp_gram(atoms @ atoms.T, atoms @ signals.T, n_nonzero_coefs=sparsity))
    else:
        cost, codes = timed(lambda: spams.omp(signals.T, atoms.T, L=sparsity, numThreads=1))
    yield Trial("scikit-learn" if method == "omp" else "SPAMS", cost, residual(codes.T))


def learning(atom_count: int, sparsity: int, bench: Bench) -> Iterator[Trial]:
    signals, truth = planted(atom_count, sparsity, bench.seed)

    def scores(atoms: Array) -> list[float]:
        unit = atoms / np.linalg.norm(atoms, axis=1, keepdims=True)
        nearest = unit[np.abs(truth @ unit.T).argmax(axis=1)]
        cosines = np.sum(truth * nearest, axis=1)
        errors = np.linalg.norm(truth - np.sign(cosines)[:, None] * nearest, axis=1)
        return [float(np.mean(np.abs(cosines) > 0.99)), float(np.median(errors))]

    cost, ours = bench.fit(latent.fit_dictionary, signals, atom_count, sparsity)
    yield Trial("latent", cost, scores(ours.atoms))
    train = partial(spams.trainDL, K=atom_count, iter=1000, numThreads=1, verbose=False)
    cost, atoms = timed(partial(train, signals.T / np.linalg.norm(signals, axis=1), lambda1=0.15))
    yield Trial("SPAMS, lasso", cost, scores(atoms.T))
    cost, atoms = timed(partial(train, signals.T, mode=3, lambda1=sparsity))
    yield Trial("SPAMS, OMP", cost, scores(atoms.T))
    # Past these sparsities it finds next to nothing, and is the slowest.
    for label, alpha, most in [("scikit-learn", 1, 8), ("scikit-learn, alpha 0.5", 0.5, 4)]:
        if sparsity <= most or bench.full:
            peer = MiniBatchDictionaryLearning(atom_count, alpha=alpha, random_state=bench.seed)
            cost, model = timed(partial(peer.fit, signals))
            yield Trial(label, cost, scores(model.components_))


if __name__ == "__main__":
    parser = command_line(__doc__)
    sizes = ["128,4", "128,8", "256,4", "256,8", "256,10", "256,12", "256,14"]
    parser.add_argument("--sizes", nargs="+", default=sizes, help="atoms,sparsity (default: %(default)s)")
    options = parser.parse_args()
    problems = [Problem(f"coding by {name.upper()}", CODES, partial(coding, name, 8)) for name in ("omp", "ols")]
    for count, sparsity in (map(int, size.split(",")) for size in options.sizes):
        problems.append(Problem(f"{count} atoms, sparsity {sparsity}", ATOMS, partial(learning, count, sparsity)))
    report("dictionary", options, problems, versions(options.build, "spams-bin", "scikit-learn"))
