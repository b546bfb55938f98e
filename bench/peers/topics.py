"""Runs latent and its peers on the same split of each corpus, and prints their time and quality as Markdown."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import topic_peers
from scipy.sparse import csr_array

PEERS = {"MALLET": topic_peers.mallet, "tomotopy": topic_peers.tomotopy_lda, "scikit-learn": topic_peers.scikit_learn}
STAGES = {"latent, anchors alone": "anchors", "latent, polish from a random start": "random"}
ONE_THREAD, TWO_THREADS = "latent", "latent, two threads"
Figures = dict[str, float]


@dataclass
class Driver:
    """The C++ side, for one corpus."""

    program: Path
    corpus: str
    k: int

    def __call__(self, action: str, file: Path, seed: int = 0, threads: int = 1) -> Figures:
        options = [f"-k{self.k}", f"--seed={seed}", f"--threads={threads}"]
        command = [str(self.program), action, self.corpus, str(file), *options]
        # Set for the driver alone: it would bind this process, and so all its children, to one core.
        bound = os.environ | {"OMP_PROC_BIND": "true"}
        figures: Figures = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=bound).stdout)
        return figures

    def training_counts(self, folder: Path) -> csr_array:
        shape = self("export", folder / "entries.npy")
        documents, words, counts = np.load(folder / "entries.npy").T
        return csr_array((counts, (documents, words)), shape=(int(shape["documents"]), int(shape["words"])))


def measure(driver: Driver, peers: list[str], seeds: int, folder: Path) -> dict[str, list[Figures]]:
    counts = driver.training_counts(folder)
    topics, threaded = folder / "topics.npy", folder / "threaded.npy"
    runs: dict[str, list[Figures]] = defaultdict(list)

    def time_ours(seed: int) -> None:
        for _ in range(3):
            runs[ONE_THREAD].append(driver("default", topics, seed) | driver("score", topics))
            runs[TWO_THREADS].append(runs[ONE_THREAD][-1] | driver("default", threaded, seed, threads=2))
            if topics.read_bytes() != threaded.read_bytes():
                raise SystemExit("two threads gave other bits than one")

    for seed in range(1, seeds + 1):
        time_ours(seed)
        for name, action in STAGES.items():
            runs[name].append(driver(action, topics, seed) | driver("score", topics))
        for name in peers:
            seconds, matrix = PEERS[name](counts, driver.k, seed, folder)
            np.save(topics, matrix)
            runs[name].append({"seconds": seconds} | driver("score", topics))
            # Our fits are brief, so they are spread among the peers' to meet the same load on the machine.
            time_ours(seed)
    return runs


def print_table(title: str, runs: dict[str, list[Figures]]) -> None:
    print(f"\n| {title} | seconds | time / latent's | NPMI | diversity | perplexity |\n|---|--:|--:|--:|--:|--:|")
    ours = median(run["seconds"] for run in runs[ONE_THREAD])
    for name, figures in runs.items():
        seconds, npmi, diversity, perplexity = (
            median(run[key] for run in figures) for key in ("seconds", "npmi", "diversity", "perplexity")
        )
        cells = f"{seconds:.3g} | {seconds / ours:.3g} | {npmi:.3f} | {diversity:.2f} | {perplexity:.0f}"
        print(f"| {name} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help='files that the topics example reads, or "planted"')
    parser.add_argument("--driver", type=Path, required=True)
    parser.add_argument("--default-corpus", action="append", default=[], help="used if no corpus is named")
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("-k", type=int, default=50)
    arguments = parser.parse_args()
    if "MALLET" in arguments.peers and shutil.which("mallet") is None:
        print("MALLET is left out: it is not on the PATH, and installing it needs micromamba, mamba or conda.")
        arguments.peers.remove("MALLET")
    for corpus in arguments.corpora or arguments.default_corpus:
        with tempfile.TemporaryDirectory() as folder:
            runs = measure(
                Driver(arguments.driver, corpus, arguments.k), arguments.peers, arguments.seeds, Path(folder)
            )
        print_table(f"{Path(corpus).name}, K = {arguments.k}", runs)


if __name__ == "__main__":
    main()
