"""Word vectors beside gensim's word2vec on Debian's dict-gcide, both scored with gensim's own tests."""

import gzip
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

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
    text, saved = bench.folder / "text.txt", bench.folder / "vectors.txt"
    text.write_text("".join(" ".join(words) + "\n" for words in entries))
    for label, options in {"latent": [], "latent, spectral start alone": ["--polish=0"]}.items():
        cost = bench.run(bench.driver, text, saved, *options, f"--seed={bench.seed}", "--threads=1")
        yield Trial(label, cost, scores(KeyedVectors.load_word2vec_format(saved)))
    for label, skip_gram in {"gensim, defaults (CBOW)": 0, "gensim, skip-gram": 1}.items():
        model = Word2Vec(workers=1, sg=skip_gram, seed=bench.seed + 1)
        model.build_vocab(entries)
        cost, _ = timed(partial(model.train, entries, total_examples=len(entries), epochs=model.epochs), runs=1)
        yield Trial(label, cost, scores(model.wv))


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    problem = Problem("GCIDE", METRICS, word_vectors, needs=GCIDE)
    report("embeddings", options, [problem], versions(options.build, "gensim"))
