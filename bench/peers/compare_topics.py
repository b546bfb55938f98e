"""Topics beside MALLET, tomotopy and scikit-learn on the same split of a corpus, and separable NMF beside NMF."""

import gzip
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import latent
import numpy as np
import tomotopy
from records import DATA, Array, Bench, Cost, Metric, Problem, Trial, timed
from report import ROOT, command_line, report, versions
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

SWEEPS = 1000
PERPLEXITY = Metric("perplexity", ".0f", share=0.01)
TOPICS = [PERPLEXITY, Metric("NPMI", ".3f", True), Metric("diversity", ".2f", True)]
FACTORS = [Metric("mean angle", ".2f", share=0.05), Metric("residual", ".4f")]
CORPORA = {"AP": "ap.ldac.gz", "NIPS": "docword.nips.txt.gz", "FOLDOC": "docword.foldoc.txt.gz"}
MALLET = shutil.which("mallet")


def read_counts(corpus: str, folder: Path) -> csr_array:
    if corpus == "planted":
        return latent.planted_topics(
            documents=5000, words=8000, topics=50, anchors_per_topic=20, anchor_mass=0.3
        ).counts
    plain, content = folder / "counts", Path(corpus).read_bytes()
    plain.write_bytes(gzip.decompress(content) if corpus.endswith(".gz") else content)
    if ".ldac" in corpus or "docword" in corpus:
        return latent.read_ldac(plain) if ".ldac" in corpus else latent.read_uci(plain)
    return CountVectorizer(min_df=5, max_df=0.5, stop_words="english").fit_transform(plain.read_text().splitlines())


class Split:
    """A corpus's training documents, and those that are held out."""

    def __init__(self, bench: Bench, corpus: str, k: int) -> None:
        self.bench, self.k = bench, k
        self.seed = bench.seed + 1  # MALLET takes 0 to mean the clock
        self.parts = latent.hold_out(read_counts(corpus, bench.folder).astype(np.float32))
        self.counts = self.parts.training.astype(int)

    def fit(self, threads: int = 1, polish: bool = True) -> tuple[Cost, latent.TopicModel]:
        return self.bench.fit(latent.fit_topics, self.parts.training, self.k, threads=threads, polish=polish)

    def score(self, topics: Array) -> list[float]:
        scores = latent.score_topics(
            latent.TopicModel(topics.astype(np.float32)), self.parts.training, self.parts.held_out
        )
        return [scores.perplexity, scores.npmi, scores.diversity]

    def token_lists(self) -> Iterator[list[str]]:
        """The documents that are not empty, with word j spelt "wj"."""
        x = self.counts
        spans = zip(x.indptr[:-1], x.indptr[1:], strict=True)
        return ([f"w{j}" for j in np.repeat(x.indices[a:b], x.data[a:b])] for a, b in spans if b > a)


def mallet(split: Split, _goal: float) -> Iterator[Trial]:
    """With hyperparameter optimisation, which is what gives MALLET its quality."""
    if not MALLET:
        yield Trial("MALLET", Cost(), note="not installed, which needs micromamba, mamba or conda")
        return
    folder, run = split.bench.folder, partial(split.bench.child, MALLET)
    (folder / "text").write_text("".join(f"{i} none {' '.join(w)}\n" for i, w in enumerate(split.token_lists())))
    run("import-file", "--input", "text", "--output", "corpus", "--keep-sequence", "--token-regex", "w[0-9]+")
    train = f"""train-topics --input corpus --num-topics {split.k} --num-threads 1 --random-seed {split.seed}
        --optimize-interval 10 --show-topics-interval 0 --topic-word-weights-file weights --num-iterations"""
    # A run of no sweeps measures starting Java, loading and saving.
    overhead, cost = (run(*train.split(), sweeps)[0] for sweeps in (0, SWEEPS))
    topics = np.zeros((split.k, split.counts.shape[1]))
    for line in (folder / "weights").read_text().splitlines():
        topic, word, weight = line.split()
        topics[int(topic), int(word[1:])] = float(weight)
    yield Trial("MALLET", cost._replace(seconds=cost.seconds - overhead.seconds), split.score(topics))


def tomotopy_lda(split: Split, goal: float) -> Iterator[Trial]:
    """Its defaults, which optimise alpha every 10 sweeps. One run gives both rows."""
    model = tomotopy.LDAModel(k=split.k, seed=split.seed)
    for words in split.token_lists():
        model.add_doc(words)
    topics = np.zeros((split.k, split.counts.shape[1]))
    cost, sweeps, early = Cost(0, 0), 0, None
    while sweeps < SWEEPS:
        step = min(SWEEPS if early else 10 * max(1, sweeps // 100), SWEEPS - sweeps)
        more, _ = timed(partial(model.train, step, workers=1), runs=1)
        cost, sweeps = Cost(cost.seconds + more.seconds, max(cost.peak_bytes, more.peak_bytes)), sweeps + step
        topics[:, [int(w[1:]) for w in model.used_vocabs]] = [model.get_topic_word_dist(j) for j in range(split.k)]
        scores = split.score(topics)
        if not early and scores[0] <= goal:
            early = cost, scores, f"after {sweeps:,} sweeps"
    yield Trial("tomotopy", cost, scores)
    yield Trial("tomotopy, to latent's perplexity", *(early or (cost, scores, f"not there in {SWEEPS:,} sweeps")))


def scikit_learn(split: Split, _goal: float) -> Iterator[Trial]:
    """Its defaults: ten iterations of batch variational Bayes."""
    cost, model = timed(lambda: LatentDirichletAllocation(split.k, random_state=split.seed).fit(split.counts))
    yield Trial("scikit-learn", cost, split.score(model.components_))


PEERS = {"MALLET": mallet, "tomotopy": tomotopy_lda, "scikit-learn": scikit_learn}


def topics(corpus: str, k: int, peers: list[str], bench: Bench) -> Iterator[Trial]:
    split = Split(bench, corpus, k)
    cost, model = split.fit()
    ours = Trial("latent", cost, split.score(model.topics))
    yield ours
    cost, again = split.fit(threads=2)
    yield Trial("latent, two threads", cost, ours.scores)
    if again.topics.tobytes() != model.topics.tobytes():
        raise SystemExit("two threads gave other bits than one")
    cost, start = split.fit(polish=False)
    yield Trial("latent, anchors alone", cost, split.score(start.topics))
    # Random topics, under the priors that the default fit chose.
    model.topics = np.random.default_rng(bench.seed).dirichlet(np.ones(model.topics.shape[1]), k)
    cost, polished = bench.fit(latent.polish_topics, split.parts.training, model)
    yield Trial("latent, polish from a random start", cost, split.score(polished.topics))
    for name in peers:
        yield from PEERS[name](split, (1 + PERPLEXITY.share) * ours.scores[0])
        # Our fits are brief, so they are spread among the peers' to meet the same load on the machine.
        yield ours._replace(cost=split.fit()[0])


def factors(real: bool, bench: Bench) -> Iterator[Trial]:
    if real:
        x, truth = (np.load(DATA / f"spectra/samson_{name}.npy").astype(float) for name in ("pixels", "endmembers"))
    else:
        random = np.random.default_rng(bench.seed)
        truth = random.random((10, 200))
        x = np.vstack([np.eye(10), random.dirichlet(np.full(10, 0.5), 4990)]) @ truth
        x = np.maximum(0, x + random.normal(0, 0.01, x.shape))

    def scores(weights: Array, components: Array) -> list[float]:
        angles = np.degrees(np.arccos(np.minimum(1, normalize(truth) @ normalize(components).T)))
        residual = np.linalg.norm(x - weights @ components) / np.linalg.norm(x)
        return [angles[linear_sum_assignment(angles)].mean(), float(residual)]

    cost, ours = bench.fit(latent.separable_nmf, x, len(truth))
    yield Trial("latent", cost, scores(ours.weights, ours.components))
    for label, steps in {"scikit-learn": 200, "scikit-learn, at most 2,000 steps": 2000}.items():
        model = NMF(len(truth), max_iter=steps, random_state=bench.seed)
        cost, weights = timed(partial(model.fit_transform, x))
        yield Trial(label, cost, scores(weights, model.components_))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument(
        "--corpus", action="append", help='NAME.ldac, docword.NAME, text with a document a line, or "planted"'
    )
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), help="(default: scikit-learn only on the first)")
    parser.add_argument("-k", type=int, help="(default: 50, and 200 too on the first corpus, or with --full on all)")
    options = parser.parse_args()
    corpora = {name: str(DATA / "text" / file) for name, file in CORPORA.items()}
    if options.corpus or not (DATA / "text").exists():
        files = options.corpus or ["planted", *map(str, ROOT.glob(".build/foldoc.txt"))]
        corpora = {Path(file).name: file for file in files}
    sizes = [(name, options.k or 50) for name in corpora]
    sizes += [] if options.k else [(name, 200) for name in list(corpora)[: None if options.full else 1]]
    problems: list[Problem] = []
    for name, k in sizes:
        # scikit-learn is far behind in both time and quality, so once is enough.
        usual = [peer for peer in PEERS if peer != "scikit-learn" or not problems or options.full]
        peers = usual if options.peers is None else options.peers
        problems.append(Problem(f"{name}, K = {k}", TOPICS, partial(topics, corpora[name], k, peers)))
    if not options.corpus:
        problems.append(Problem("NMF, planted", FACTORS, partial(factors, False)))
        problems.append(Problem("NMF, Samson", FACTORS, partial(factors, True), needs=DATA / "spectra"))
    programs = versions(options.build, "tomotopy", "scikit-learn")
    if MALLET:
        # MALLET cannot print its version, but conda records it.
        listed = Path(MALLET).parents[1].glob("conda-meta/mallet-*.json")
        programs.append(f"MALLET {next((file.name.split('-')[1] for file in listed), 'of unknown version')}")
    report("topics", options, problems, programs)


if __name__ == "__main__":
    main()
