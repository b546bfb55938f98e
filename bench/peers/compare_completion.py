"""Completion and communities beside cmfrec, TensorLy and igraph's Leiden, on planted problems."""

from collections.abc import Iterator
from functools import partial

import cmfrec
import igraph
import latent
import numpy as np
import scipy.sparse
import tensorly
from records import Array, Bench, Metric, Problem, Trial, timed
from report import command_line, report, versions
from sklearn.metrics import adjusted_rand_score
from tensorly.decomposition import parafac


def ratings(users: int, items: int, count: int, ridge: float, bench: Bench) -> Iterator[Trial]:
    rank, held = 20, count // 100
    random = np.random.default_rng(bench.seed)
    tastes, traits = (random.standard_normal((size, rank)) * rank**-0.25 for size in (users, items))
    user_biases, item_biases = (0.4 * random.standard_normal(size) for size in (users, items))
    popularity = 1 / (np.arange(items) + 300)
    draws = count + 4 * held  # some come twice
    keys = random.integers(users, size=draws) * items + random.choice(items, draws, p=popularity / popularity.sum())
    user, item = np.divmod(random.permutation(np.unique(keys))[: count + held], items)
    rating = 3.5 + user_biases[user] + item_biases[item] + random.normal(0, 0.8, len(user))
    for r in range(rank):
        rating += tastes[user, r] * traits[item, r]
    training = scipy.sparse.coo_matrix((rating[held:], (user[held:], item[held:])))
    user, item, rating = user[:held], item[:held], rating[:held]

    def error(predictions: Array) -> list[float]:
        return [np.sqrt(np.mean((predictions - rating) ** 2))]

    cost, ours = bench.fit(latent.complete_matrix, training.tocsr(), rank, ridge=ridge)
    yield Trial("latent", cost, error(ours.predict(user, item)))
    for label, sweeps in {"its default of 10 sweeps": 10, "5 sweeps": 5}.items():
        peer = cmfrec.CMF(k=rank, lambda_=ridge, nthreads=1, verbose=False, niter=sweeps)
        yield Trial(f"cmfrec, {label}", timed(partial(peer.fit, training))[0], error(peer.predict(user, item)))


def tensor(bench: Bench) -> Iterator[Trial]:
    random = np.random.default_rng(bench.seed)
    truth = tensorly.cp_to_tensor((None, [random.standard_normal((100, 3)) for _ in range(3)]))
    mask = random.permutation(truth.size).reshape(truth.shape) < 5000
    cost, ours = bench.fit(
        latent.complete_tensor, scipy.sparse.coo_array((truth[mask], mask.nonzero()), truth.shape), 3
    )
    runs = {"latent": (cost, (ours.weights, ours.factors))}
    runs["TensorLy, with a mask"] = timed(partial(parafac, truth * mask, 3, mask=mask, n_iter_max=500))
    for label, (cost, model) in runs.items():
        yield Trial(label, cost, [float(np.linalg.norm(tensorly.cp_to_tensor(model) - truth) / np.linalg.norm(truth))])


def communities(nodes: int, bench: Bench) -> Iterator[Trial]:
    edges, k = 20 * nodes, 20
    random = np.random.default_rng(bench.seed)
    ends = random.integers(nodes, size=(2, edges))
    inside = random.random(edges) < 0.6
    ends[1, inside] += ends[0, inside] % k - ends[1, inside] % k
    upper = scipy.sparse.triu(scipy.sparse.csr_array((np.ones(edges), np.sort(ends, axis=0)), (nodes, nodes)), 1).sign()
    agreement = partial(adjusted_rand_score, np.arange(nodes) % k)
    cost, ours = bench.fit(latent.fit_communities, (upper + upper.T).tocsr(), k)
    yield Trial("latent", cost, [agreement(ours.labels)])
    if nodes < 1_000_000 or bench.full:
        graph = igraph.Graph(nodes, np.column_stack(upper.nonzero()))
        cost, labels = timed(lambda: graph.community_leiden("modularity").membership)
        yield Trial("Leiden", cost, [agreement(labels)])


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--ridge", type=float, default=5, help="for the ratings (default: 5, about the best for both)")
    options = parser.parse_args()
    sizes = (10_000, 200_000, 1_000_000)
    rmse, rand = [Metric("test RMSE", ".4f", share=0.002)], [Metric("adjusted Rand", ".4f", True, margin=0.01)]
    problems = [
        Problem("ratings", rmse, partial(ratings, 70_000, 10_000, 10_000_000, options.ridge)),
        Problem("tensor", [Metric("error", ".1g", margin=0.001)], tensor, 3),
        *(Problem(f"graph of {nodes:,} nodes", rand, partial(communities, nodes)) for nodes in sizes),
    ]
    report("completion", options, problems, versions(options.build, "cmfrec", "tensorly", "igraph"))
