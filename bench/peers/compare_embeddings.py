"""Runs latent's word vectors and gensim's word2vec on Debian's dict-gcide, and scores both with gensim's own tests."""

import gzip
import re
import tempfile
from functools import partial
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath
from timing import run_comparisons, run_driver, timed


def dictionary_entries() -> list[list[str]]:
    text = gzip.decompress(Path("/usr/share/dictd/gcide.dict.dz").read_bytes()).decode("latin-1").lower()
    return [re.findall("[a-z]{2,}", entry) for entry in re.split(r"\n(?=\S)", text)]


def print_row(name: str, seconds: float, ours: float, vectors: KeyedVectors) -> None:
    wordsim, simlex = (
        vectors.evaluate_word_pairs(datapath(file))[1][0] for file in ("wordsim353.tsv", "simlex999.txt")
    )
    analogies = vectors.evaluate_word_analogies(datapath("questions-words.txt"))[0]
    print(
        f"| {name} | {seconds:.3g} | {seconds / ours:.3g} | {wordsim:.3f} | {simlex:.3f} | {analogies:.3f} |",
        flush=True,
    )


def compare(driver: Path) -> None:
    entries = dictionary_entries()
    print("| | seconds | time / latent's | WordSim-353 | SimLex-999 | analogies |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        text, saved = Path(folder, "text.txt"), Path(folder, "vectors.txt")
        text.write_text("".join(" ".join(words) + "\n" for words in entries))
        ours = run_driver(driver, text, saved)["seconds"]
        print_row("latent", ours, ours, KeyedVectors.load_word2vec_format(saved))
        start = run_driver(driver, text, saved, "--polish=0")["seconds"]
        print_row("latent, spectral start alone", start, ours, KeyedVectors.load_word2vec_format(saved))
        for name, skip_gram in (("gensim, defaults (CBOW)", 0), ("gensim, skip-gram", 1)):
            model = Word2Vec(workers=1, sg=skip_gram)
            model.build_vocab(entries)
            seconds, _ = timed(partial(model.train, entries, total_examples=len(entries), epochs=model.epochs))
            print_row(name, seconds, ours, model.wv)


if __name__ == "__main__":
    run_comparisons(__doc__, {"gcide": compare})
