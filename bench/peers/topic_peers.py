"""Other programs' topic models, each on one thread. Each returns its fitting time, without loading, and its topics."""

import subprocess
import time
from pathlib import Path

import numpy as np
import tomotopy
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation

Fit = tuple[float, NDArray[np.float64]]
GIBBS_SWEEPS = 1000


def token_lists(counts: csr_array) -> list[list[str]]:
    """The documents that are not empty, with word j spelt "wj"."""
    spans = zip(counts.indptr[:-1], counts.indptr[1:], strict=True)
    return [[f"w{j}" for j in np.repeat(counts.indices[a:b], counts.data[a:b])] for a, b in spans if b > a]


def mallet(counts: csr_array, k: int, seed: int, folder: Path) -> Fit:
    """With hyperparameter optimisation, which is what gives MALLET its quality."""

    def run(command: str, **options: object) -> float:
        flags = [part for name, value in options.items() for part in ("--" + name.replace("_", "-"), str(value))]
        start = time.perf_counter()
        subprocess.run(["mallet", command, *flags], check=True, capture_output=True)
        return time.perf_counter() - start

    text, instances, weights = folder / "corpus.txt", folder / "corpus.mallet", folder / "weights.txt"
    text.write_text("".join(f"{i} none {' '.join(words)}\n" for i, words in enumerate(token_lists(counts))))
    run("import-file", input=text, output=instances, keep_sequence=True, token_regex="w[0-9]+")
    common = {"input": instances, "num_topics": k, "num_threads": 1, "random_seed": seed, "optimize_interval": 10}
    common |= {"show_topics_interval": 0, "topic_word_weights_file": weights}
    # A run of no sweeps measures starting Java, loading and saving.
    overhead = run("train-topics", num_iterations=0, **common)
    seconds = run("train-topics", num_iterations=GIBBS_SWEEPS, **common) - overhead

    topics = np.zeros((k, counts.shape[1]))
    for line in weights.read_text().splitlines():
        topic, word, weight = line.split()
        topics[int(topic), int(word[1:])] = float(weight)
    return seconds, topics


def tomotopy_lda(counts: csr_array, k: int, seed: int, _folder: Path) -> Fit:
    """Its defaults, which optimise alpha every 10 sweeps, and as many sweeps as MALLET."""
    model = tomotopy.LDAModel(k=k, seed=seed)
    for words in token_lists(counts):
        model.add_doc(words)
    start = time.perf_counter()
    model.train(GIBBS_SWEEPS, workers=1)
    seconds = time.perf_counter() - start

    topics = np.zeros((k, counts.shape[1]))
    topics[:, [int(word[1:]) for word in model.used_vocabs]] = [model.get_topic_word_dist(j) for j in range(k)]
    return seconds, topics


def scikit_learn(counts: csr_array, k: int, seed: int, _folder: Path) -> Fit:
    """Its defaults: ten iterations of batch variational Bayes."""
    start = time.perf_counter()
    model = LatentDirichletAllocation(n_components=k, random_state=seed).fit(counts)
    return time.perf_counter() - start, model.components_
