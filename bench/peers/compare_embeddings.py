"""Word vectors beside gensim's word2vec on Debian's dict-gcide, both scored with gensim's own tests."""

import gzip
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import latent
import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath
from records import Bench, Metric, Problem, Trial, timed
from report import command_line, report, versions

GCIDE = Path("/usr/share/dictd/gcide.dict.dz")
METRICS = [Metric(name, ".3f", True, margin=0.01) for name in ("WordSim-353", "SimLex-999", "analogies")]


def scores(vectors: KeyedVectors) -> list[float]:
    pairs = [vectors.evaluate_word_pairs(datapath(file))[1][0] for file in ("wordsim353.tsv", "simlex999.txt")]
    return [*pairs, vectors.evaluate_word_analogies(datapath("questions-words.txt"))[0]]


def word_vectors(bench: Bench) -> Iterator[Trial]:
    whole = gzip.decompress(GCIDE.read_bytes()).decode("latin-1").lower()
    entries = [re.findall("[a-z]{2,}", entry) for entry in re.split(r"\n(?=\S)", whole)]
    words = [word for word, uses in Counter(chain(*entries)).most_common() if uses >= 5]
    numbers = {word: number for number, word in enumerate(words)}
    sentences = [np.array([numbers.get(word, -1) for word in entry], np.int32) for entry in entries]

    def fit(polish: bool, seed: int, threads: int) -> latent.WordVectors:
        pairs = latent.count_cooccurrences(sentences, len(words), seed=seed, threads=threads)
        return latent.fit_word_vectors(pairs, 100, polish=polish, seed=seed, threads=threads)

    for label, polish in {"latent": True, "latent, spectral start alone": False}.items():
        cost, ours = bench.fit(fit, polish)
        vectors = KeyedVectors(100)
        vectors.add_vectors(words, ours.vectors)
        yield Trial(label, cost, scores(vectors))
    for label, skip_gram in {"gensim, defaults (CBOW)": 0, "gensim, skip-gram": 1}.items():
        model = Word2Vec(workers=1, sg=skip_gram, seed=bench.seed + 1)
        model.build_vocab(entries)
        cost, _ = timed(partial(model.train, entries, total_examples=len(entries), epochs=model.epochs), runs=1)
        yield Trial(label, cost, scores(model.wv))


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    problem = Problem("GCIDE", METRICS, word_vectors, needs=GCIDE)
    report("embeddings", options, [problem], versions(options.build, "gensim"))
