import latent
import numpy as np
import pytest
import scipy.sparse


@pytest.fixture(scope="session")
def clusters():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 1500, p=[0.5, 0.3, 0.2])
    return rng.normal(size=(1500, 4)) + 8 * np.eye(4)[labels], labels


@pytest.fixture(scope="session")
def corpus():
    return latent.planted_topics(documents=600, words=120, topics=4, anchors_per_topic=10, anchor_mass=0.6)


def graph(rng):
    groups = np.arange(120) % 2
    upper = np.triu(rng.random((120, 120)) < np.where(groups[:, None] == groups, 0.5, 0.05), 1)
    return scipy.sparse.csr_array(upper + upper.T)


@pytest.fixture(scope="session", params=[np.float64, np.float32])
def models(request, clusters, corpus):
    """One fit of each kind that can be saved, by the name after `save_`."""
    rng = np.random.default_rng(1)
    x, counts = clusters[0].astype(request.param), corpus.counts.astype(request.param)
    a = rng.normal(size=(3, 6, 2)).astype(request.param)
    low_rank = a[0].repeat(6, 0) @ a[1].repeat(5, 0).T
    pairs = counts.T @ counts
    rows = np.arange(640)[:, None]
    return {
        "topics": latent.fit_topics(counts, 4),
        "nmf": latent.separable_nmf(abs(x), 3),
        "cp": latent.fit_cp(np.einsum("ir,jr,kr->ijk", *a), 2),
        "symmetric_cp": latent.fit_symmetric_cp(np.einsum("ir,jr,kr->ijk", a[0], a[0], a[0]), 2),
        "gaussian_mixture": latent.fit_gaussian_mixture(x, 3),
        "multiview_mixture": latent.fit_multiview_mixture(np.hstack([x, x + 1, x - 1]), [4, 4, 4], 3),
        "hmm": latent.fit_hmm(np.arange(3000) // 9 % 2 * 2 + rng.integers(3, size=3000), 2),
        "ica": latent.fit_ica(rng.laplace(size=(2000, 3)).astype(request.param), 3),
        "dictionary": latent.fit_dictionary(x, 4, 1),
        "noisy_or": latent.NoisyOr(np.array([0.1, 0.2], request.param), [0.01] * 3, [[0.9, 0, 0.5], [0, 0.8, 0.4]]),
        "robust_mean": latent.robust_mean(x, 0.1),
        "robust_covariance": latent.robust_covariance(x, 0.1),
        "robust_regression": latent.robust_regression(x, x.sum(axis=1) + 1, 0.1),
        "completed_matrix": latent.complete_matrix(np.where(rng.random(low_rank.shape) < 0.3, np.nan, low_rank), 2),
        "communities": latent.fit_communities(graph(rng), 2),
        "memberships": latent.fit_memberships(graph(rng).astype(request.param), 2),
        "sinusoids": latent.fit_sinusoids(np.exp(0.7j * np.arange(50)), 1),
        "point_sources": latent.fit_point_sources(lambda f: np.exp(2j * np.pi * f @ [0.2, -0.4]), 2, 1),
        "probability_matrix": latent.fit_probability_matrix(pairs, 4),
        "latent_tree": latent.fit_latent_tree((rows % 2) ^ (rng.random((640, 4)) < 0.15)),
        "word_vectors": latent.fit_word_vectors(pairs, 3),
        "layered_net": latent.fit_layered_net(rows % (5 + np.arange(12) // 6 * 2) == 0, 1),
    }
