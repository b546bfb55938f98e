"""Runs latent, SPAMS and scikit-learn on the same planted signals, and prints their success and time as Markdown."""

import argparse
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import spams
from numpy.typing import NDArray
from sklearn.decomposition import MiniBatchDictionaryLearning
from sklearn.linear_model import orthogonal_mp_gram
from timing import run_driver, timed

Array = NDArray[np.float64]
SIGNALS, DIMENSION = 20_000, 64


def planted(atom_count: int, sparsity: int, seed: int) -> tuple[Array, Array]:
    random = np.random.default_rng(seed)
    atoms = random.standard_normal((atom_count, DIMENSION))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    codes = np.zeros((SIGNALS, atom_count))
    codes[:, :sparsity] = random.uniform(1, 2, (SIGNALS, sparsity)) * random.choice([-1, 1], (SIGNALS, sparsity))
    return random.permuted(codes, axis=1) @ atoms, atoms


def run_ours(driver: Path, method: str, signals: Array, atoms: Array, sparsity: int) -> tuple[float, Array]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "signals.npy", signals)
        np.save(folder / "atoms.npy", atoms)
        return run_driver(driver, method, folder, f"-s{sparsity}")["seconds"], np.load(folder / "result.npy")


def compare_coders(driver: Path, seed: int) -> None:
    sparsity = 8
    signals, atoms = planted(256, sparsity, seed)
    spams_time, spams_codes = timed(lambda: spams.omp(signals.T, atoms.T, L=sparsity, numThreads=1))
    runs = {
        "latent, OMP": run_ours(driver, "omp", signals, atoms, sparsity),
        "scikit-learn, OMP": timed(
            lambda: orthogonal_mp_gram(atoms @ atoms.T, atoms @ signals.T, n_nonzero_coefs=sparsity).T
        ),
        "latent, OLS": run_ours(driver, "ols", signals, atoms, sparsity),
        "SPAMS `omp`, which is OLS": (spams_time, spams_codes.T.toarray()),
    }
    print("\n| coder | signals a second | time / latent's OMP | residual |\n|---|--:|--:|--:|")
    for label, (seconds, codes) in runs.items():
        residual = np.linalg.norm(signals - codes @ atoms) / np.linalg.norm(signals)
        print(f"| {label} | {SIGNALS / seconds:,.0f} | {seconds / runs['latent, OMP'][0]:.3g} | {residual:.8f} |")


def spams_lasso(signals: Array, atom_count: int, _sparsity: int) -> Array:
    unit = signals / np.linalg.norm(signals, axis=1, keepdims=True)
    return np.asarray(spams.trainDL(unit.T, K=atom_count, lambda1=0.15, iter=1000, numThreads=1, verbose=False).T)


def spams_omp(signals: Array, atom_count: int, sparsity: int) -> Array:
    atoms = spams.trainDL(signals.T, K=atom_count, mode=3, lambda1=sparsity, iter=1000, numThreads=1, verbose=False)
    return np.asarray(atoms.T)


def scikit_learn(signals: Array, atom_count: int, _sparsity: int, penalty: float) -> Array:
    return np.asarray(MiniBatchDictionaryLearning(atom_count, alpha=penalty, random_state=0).fit(signals).components_)


PEERS: dict[str, Callable[[Array, int, int], Array]] = {
    "SPAMS, lasso": spams_lasso,
    "SPAMS, OMP": spams_omp,
    "scikit-learn": partial(scikit_learn, penalty=1),
    "scikit-learn, alpha 0.5": partial(scikit_learn, penalty=0.5),
}


def compare_fits(driver: Path, sizes: list[str], seed: int) -> None:
    print(f"\n| atoms, sparsity | latent | {' | '.join(PEERS)} |\n|---|{'--:|' * (1 + len(PEERS))}")
    for size in sizes:
        atom_count, sparsity = map(int, size.split(","))
        signals, truth = planted(atom_count, sparsity, seed)
        runs = [run_ours(driver, "fit", signals, truth, sparsity)]
        runs += [timed(partial(peer, signals, atom_count, sparsity)) for peer in PEERS.values()]
        cells = []
        for seconds, atoms in runs:
            unit = atoms / np.linalg.norm(atoms, axis=1, keepdims=True)
            nearest = unit[np.abs(truth @ unit.T).argmax(axis=1)]
            cosines = np.sum(truth * nearest, axis=1)
            error = np.median(np.linalg.norm(truth - np.sign(cosines)[:, None] * nearest, axis=1))
            cells.append(f"{np.mean(np.abs(cosines) > 0.99):.0%}, {error:.1g}, {seconds:.2g} s")
        print(f"| {atom_count}, {sparsity} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = ["128,4", "128,8", "256,4", "256,8", "256,10", "256,12", "256,14"]
    parser.add_argument("sizes", nargs="*", default=sizes, help="atoms,sparsity (default: %(default)s)")
    parser.add_argument("--driver", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    compare_coders(arguments.driver, arguments.seed)
    compare_fits(arguments.driver, arguments.sizes, arguments.seed)


if __name__ == "__main__":
    main()
