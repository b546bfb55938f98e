"""Runs latent beside cmfrec, TensorLy and igraph's Leiden on planted problems, and prints Markdown tables."""

import tempfile
from functools import partial
from pathlib import Path

import cmfrec
import igraph
import numpy as np
import scipy.sparse
import tensorly
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score
from tensorly.decomposition import parafac
from timing import run_comparisons, run_driver, timed

Arrays = dict[str, NDArray]


def run_ours(driver: Path, method: str, inputs: Arrays, *arguments: str) -> tuple[dict[str, float], Arrays]:
    with tempfile.TemporaryDirectory() as name:
        for key, array in inputs.items():
            np.save(Path(name) / key, array)
        cost = run_driver(driver, method, name, *arguments)
        return cost, {path.stem: np.load(path) for path in Path(name).iterdir() if path.stem not in inputs}


def csr_arrays(matrix: scipy.sparse.csr_array) -> Arrays:
    return {"indptr": matrix.indptr, "indices": matrix.indices, "data": matrix.data}


def compare_ratings(driver: Path) -> None:
    users, items, rank, ridge = 70_000, 10_000, 20, 5.0  # about the best ridge for both
    random = np.random.default_rng(0)
    tastes, traits = (random.standard_normal((count, rank)) * rank**-0.25 for count in (users, items))
    user_biases, item_biases = (0.4 * random.standard_normal(count) for count in (users, items))
    popularity = 1 / (np.arange(items) + 300)
    keys = random.integers(users, size=10_400_000) * items + random.choice(
        items, 10_400_000, p=popularity / popularity.sum()
    )
    user, item = np.divmod(random.permutation(np.unique(keys))[:10_100_000], items)
    rating = 3.5 + user_biases[user] + item_biases[item] + random.normal(0, 0.8, len(user))
    for r in range(rank):
        rating += tastes[user, r] * traits[item, r]
    training = scipy.sparse.coo_matrix((rating[100_000:], (user[100_000:], item[100_000:])))
    user, item, rating = user[:100_000], item[:100_000], rating[:100_000]

    cost, model = run_ours(driver, "matrix", csr_arrays(training.tocsr()), f"-k{rank}", f"--ridge={ridge}")
    ours = np.sum(model["rows"][user] * model["columns"][item], axis=1)
    runs = {"latent": (cost["seconds"], ours + model["row_biases"][user] + model["column_biases"][item])}
    for label, sweeps in {"its default of 10 sweeps": 10, "5 sweeps": 5}.items():
        peer = cmfrec.CMF(k=rank, lambda_=ridge, nthreads=1, verbose=False, niter=sweeps)
        seconds, _ = timed(partial(peer.fit, training))
        runs[f"cmfrec, {label}"] = (seconds, peer.predict(user, item))
    print(f"\n| {training.nnz:,} ratings, rank {rank} | test RMSE | seconds | time / latent's |\n|---|--:|--:|--:|")
    for label, (seconds, predictions) in runs.items():
        error = np.sqrt(np.mean((predictions - rating) ** 2))
        print(f"| {label} | {error:.4f} | {seconds:.3g} | {seconds / cost['seconds']:.2g} |", flush=True)
    print(f"\nlatent's peak memory: {cost['peak_bytes'] / 1e9:.2f} GB")


def compare_tensors(driver: Path) -> None:
    print("\n| 100^3, rank 3, 5,000 entries | latent: error, seconds | TensorLy: error, seconds |\n|---|--:|--:|")
    for seed in range(3):
        random = np.random.default_rng(seed)
        truth = tensorly.cp_to_tensor((None, [random.standard_normal((100, 3)) for _ in range(3)]))
        mask = random.permutation(truth.size).reshape(truth.shape) < 5000
        cost, model = run_ours(driver, "tensor", {"indices": np.argwhere(mask), "data": truth[mask]}, "-k3")
        ours = (model["weights"], [model[f"factor_{mode}"] for mode in range(3)])
        runs = [(cost["seconds"], ours), timed(partial(parafac, truth * mask, 3, mask=mask, n_iter_max=500))]
        errors = [np.linalg.norm(tensorly.cp_to_tensor(fit) - truth) / np.linalg.norm(truth) for _, fit in runs]
        cells = [f"{error:.1g}, {seconds:.2g}" for error, (seconds, _) in zip(errors, runs, strict=True)]
        print(f"| seed {seed} | {' | '.join(cells)} |", flush=True)


def compare_graphs(driver: Path) -> None:
    nodes, edges, k = 1_000_000, 20_000_000, 20
    random = np.random.default_rng(0)
    ends = random.integers(nodes, size=(2, edges))
    inside = random.random(edges) < 0.6
    ends[1, inside] += ends[0, inside] % k - ends[1, inside] % k
    upper = scipy.sparse.triu(scipy.sparse.csr_array((np.ones(edges), np.sort(ends, axis=0)), (nodes, nodes)), 1).sign()
    cost, ours = run_ours(driver, "graph", csr_arrays((upper + upper.T).tocsr()), f"-k{k}")
    graph = igraph.Graph(nodes, np.column_stack(upper.nonzero()))
    seconds, leiden = timed(lambda: graph.community_leiden("modularity").membership)
    print("\n| 1M nodes, 20M edges, k = 20 | adjusted Rand | seconds | time / latent's |\n|---|--:|--:|--:|")
    for label, time, labels in [("latent", cost["seconds"], ours["labels"]), ("Leiden", seconds, leiden)]:
        score = adjusted_rand_score(np.arange(nodes) % k, labels)
        print(f"| {label} | {score:.4f} | {time:.3g} | {time / cost['seconds']:.2g} |")
    print(f"\nlatent's peak memory: {cost['peak_bytes'] / 1e9:.2f} GB")


if __name__ == "__main__":
    run_comparisons(__doc__, {"ratings": compare_ratings, "tensors": compare_tensors, "graphs": compare_graphs})
