"""Posteriors of noisy-or networks beside JAGS and pyAgrum, to a largest error of 0.01 or exactly."""

import multiprocessing
import re
import resource
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import latent
import numpy as np
import pyagrum
import scipy.io
from records import DATA, Array, Bench, Cost, Metric, Problem, Trial, output_of, timed
from report import command_line, report, versions

# A cost, and the marginals if there are any.
Answer = tuple[Cost, Array | None]
GOAL, MOST_SWEEPS = 0.01, 1 << 26
ERROR = [Metric("error", ".3f", margin=GOAL)]


@dataclass
class Case:
    """A network whose findings are all present. Every program is spared the negative and unobserved ones."""

    priors: Array
    leaks: Array
    weights: Array


def reduced(priors: Array, leaks: Array, weights: Array, evidence: Array) -> Case:
    on = priors * np.prod(1 - weights[:, evidence < 0], axis=1)
    suspects = weights[:, evidence > 0].any(axis=1) & (on > 0)
    return Case((on / (on + 1 - priors))[suspects], leaks[evidence > 0], weights[suspects][:, evidence > 0])


def load_case(name: str) -> Case:
    if name == "rivals":
        weights = 0.8 * np.array([[1] * 8, [1] * 4 + [0] * 4, [0] * 4 + [1] * 4])
        return Case(np.array([1e-6, 1e-3, 1e-3]), np.full(8, 1e-4), weights)
    if name == "planted":
        random = np.random.default_rng(0)
        weights = random.uniform(0.2, 1, (600, 12)) * (random.random((600, 12)) < 0.04)
        return reduced(10 ** random.uniform(-5, -2, 600), np.full(12, 1e-4), weights, np.ones(12))
    network, _, row = name.partition(":")
    folder = DATA / "noisy_or" / network
    priors, leaks, evidence = (np.load(folder / f"{part}.npy") for part in ("priors", "leaks", "evidence"))
    return reduced(priors, leaks, scipy.io.mmread(folder / "weights.mtx").toarray(), evidence[int(row or 0)])


def run_ours(bench: Bench, case: Case, method: str, sweeps: int = 1 << 20) -> tuple[Cost, Array]:
    net, evidence = latent.NoisyOr(case.priors, case.leaks, case.weights), latent.Evidence(np.arange(len(case.leaks)))
    if method == "exact":
        cost, truth = bench.fit(latent.exact_posterior, net, evidence)
        return cost, truth.marginals
    cost, posterior = bench.fit(latent.gibbs_posterior, net, evidence, max_sweeps=sweeps)
    return cost, posterior.marginals


def run_jags(bench: Bench, case: Case, sweeps: int) -> Answer:
    lines = [f"x[{j + 1}] ~ dbern({prior:.17g})" for j, prior in enumerate(case.priors)]
    for i, column in enumerate(case.weights.T):
        factors = "".join(f" * (1 - {column[j]:.17g} * x[{j + 1}])" for j in np.flatnonzero(column))
        lines.append(f"y[{i + 1}] ~ dbern(1 - {1 - max(case.leaks[i], 1e-15):.17g}{factors})")
    (bench.folder / "model").write_text("model {\n" + "\n".join(lines) + "\n}\n")
    (bench.folder / "data").write_text(f"y <- c({', '.join(['1'] * len(case.leaks))})\n")
    (bench.folder / "seed").write_text(f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {bench.seed + 1}\n')

    def run(steps: str) -> Cost:
        script = f'model in "model"\ndata in "data"\ncompile\nparameters in "seed"\ninitialize\n{steps}exit\n'
        (bench.folder / "script").write_text(script)
        return bench.child("jags", "script")[0]

    setup, total = run(""), run(f"update 100\nmonitor x, type(mean)\nupdate {sweeps}\ncoda *\n")
    table = (bench.folder / "CODAtable1.txt").read_text().split()
    return total._replace(seconds=max(total.seconds - setup.seconds, 0)), np.array(table[1::2], dtype=float)


def pyagrum_network(case: Case) -> pyagrum.BayesNet:
    """Each finding is a chain of nodes with one cause apiece, since a table over all its causes would not fit."""
    net = pyagrum.BayesNet()
    for j, prior in enumerate(case.priors):
        net.cpt(net.add(f"x{j}", 2)).fillWith([1 - prior, prior])
    for i, column in enumerate(case.weights.T):
        last = net.add(f"leak{i}", 2)
        net.cpt(last).fillWith([1 - case.leaks[i], case.leaks[i]])
        for j in np.flatnonzero(column).tolist():
            node = net.add(f"y{i}_{j}", 2)
            net.addArc(j, node)
            net.addArc(last, node)
            net.cpt(node).fillWith([1, 0, 1 - column[j], column[j], 0, 1, 0, 1])
            last = node
        net.changeVariableName(last, f"y{i}")
    return net


def run_pyagrum(case: Case, seed: int, sweeps: int) -> Answer:
    """By Gibbs sampling or, with no sweeps, exactly."""
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
    pyagrum.setNumberOfThreads(1)
    pyagrum.initRandom(seed + 1)
    net = pyagrum_network(case)

    def infer() -> Array:
        engine = pyagrum.GibbsSampling(net) if sweeps else pyagrum.LazyPropagation(net)
        if sweeps:
            engine.setMaxIter(sweeps)
            engine.setEpsilon(0)
            engine.setMinEpsilonRate(0)
        engine.setEvidence({f"y{i}": 1 for i in range(len(case.leaks))})
        engine.makeInference()
        return np.array([engine.posterior(j)[1] for j in range(len(case.priors))])

    try:
        return timed(infer, runs=1 if sweeps else 3)
    except pyagrum.GumException:
        return Cost(), None


def apart(limit: float, case: Case, seed: int, sweeps: int) -> Answer:
    """Runs pyAgrum in a process that can be stopped."""
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(run_pyagrum, (case, seed, sweeps)).get(limit)
        except (multiprocessing.TimeoutError, MemoryError):
            return Cost(), None


def judged(program: str, truth: Array, cost: Cost, marginals: Array | None) -> Trial:
    if marginals is None:
        return Trial(program, cost, note="no answer")
    return Trial(program, cost, [np.abs(marginals - truth).max()])


def to_goal(program: str, sample: Callable[[int], Answer], truth: Array, limit: float) -> Trial:
    """Doubles the sweeps until a run is close enough, by luck or not. Only that run is timed."""
    sweeps = 16
    while (trial := judged(program, truth, *sample(sweeps))).scores and trial.scores[0] > GOAL:
        if 2 * trial.cost.seconds > limit or sweeps >= MOST_SWEEPS:
            return trial._replace(note="stopped at the limit")
        sweeps *= 2
    return trial


def sampled(name: str, limit: float, bench: Bench) -> Iterator[Trial]:
    case = load_case(name)
    ours = partial(run_ours, bench, case)
    truth = ours("exact")[1]
    yield judged("latent", truth, *ours("gibbs"))
    yield to_goal("latent, with hindsight", partial(ours, "gibbs"), truth, limit)
    yield to_goal("JAGS", partial(run_jags, bench, case), truth, limit)
    yield to_goal("pyAgrum, Gibbs", partial(apart, limit, case, bench.seed), truth, limit / 8)


def exact(name: str, limit: float, bench: Bench) -> Iterator[Trial]:
    case = load_case(name)
    cost, truth = run_ours(bench, case, "exact")
    yield Trial("latent", cost, [0], f"{len(case.leaks)} positives")
    cost, marginals = apart(limit, case, bench.seed, 0)
    assert marginals is None or np.allclose(marginals, truth)
    yield judged("pyAgrum, junction tree", truth, cost, marginals)


if __name__ == "__main__":
    real = ["promedas_11", "promedas_23", "promedas_32", "health_graph:0", "health_graph:10"]
    real += ["qmr_synthetic:0", "qmr_synthetic:10", "qmr_synthetic:15"]
    cases = ["rivals", *(real if (DATA / "noisy_or").exists() else ["planted"])]
    parser = command_line(__doc__)
    parser.add_argument("--cases", nargs="+", default=cases, help="rivals, planted, or NETWORK[:ROW] in the data")
    parser.add_argument("--limit", type=float, default=10, help="seconds for one run of a peer (default: 10)")
    options = parser.parse_args()
    problems = [
        Problem(f"{case}, {way.__name__}", ERROR, partial(way, case, options.limit))
        for way in (sampled, exact)
        for case in options.cases
    ]
    jags = re.findall(r"JAGS [\d.]+", output_of("jags", stdin="exit\n"))
    report("noisy_or", options, problems, [*versions(options.build, "pyagrum"), *jags])
