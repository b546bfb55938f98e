"""Times latent, JAGS and pyAgrum to a largest error of 0.01 in a noisy-or posterior, and prints a Markdown table."""

import argparse
import math
import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyagrum
import scipy.io
import scipy.sparse
from numpy.typing import NDArray
from timing import run_driver

Array = NDArray[np.float64]
# Takes a number of sweeps, and gives the seconds and the marginals.
Sampler = Callable[[int], tuple[float, Array]]
GOAL = 0.01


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
    folder = Path(os.environ["LATENT_DATA_DIR"]) / "noisy_or" / network
    priors, leaks, evidence = (np.load(folder / f"{part}.npy") for part in ("priors", "leaks", "evidence"))
    return reduced(priors, leaks, scipy.io.mmread(folder / "weights.mtx").toarray(), evidence[int(row or 0)])


def run_ours(driver: Path, case: Case, method: str, sweeps: int = 1 << 20) -> tuple[float, Array]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "priors.npy", case.priors)
        np.save(folder / "leaks.npy", case.leaks)
        scipy.io.mmwrite(folder / "weights.mtx", scipy.sparse.coo_array(case.weights), symmetry="general")
        return run_driver(driver, method, folder, f"--sweeps={sweeps}")["seconds"], np.load(folder / "marginals.npy")


def run_jags(case: Case, sweeps: int) -> tuple[float, Array]:
    lines = [f"x[{j + 1}] ~ dbern({prior:.17g})" for j, prior in enumerate(case.priors)]
    for i, column in enumerate(case.weights.T):
        factors = "".join(f" * (1 - {column[j]:.17g} * x[{j + 1}])" for j in np.flatnonzero(column))
        lines.append(f"y[{i + 1}] ~ dbern(1 - {1 - max(case.leaks[i], 1e-15):.17g}{factors})")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model").write_text("model {\n" + "\n".join(lines) + "\n}\n")
        (folder / "data").write_text(f"y <- c({', '.join(['1'] * len(case.leaks))})\n")
        (folder / "seed").write_text('".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- 1\n')

        def seconds(steps: str) -> float:
            script = f'model in "model"\ndata in "data"\ncompile\nparameters in "seed"\ninitialize\n{steps}exit\n'
            (folder / "script").write_text(script)
            before = time.perf_counter()
            subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)
            return time.perf_counter() - before

        setup = seconds("")
        total = seconds(f"update 100\nmonitor x, type(mean)\nupdate {sweeps}\ncoda *\n")
        table = (folder / "CODAtable1.txt").read_text().split()
        return max(total - setup, 0), np.array(table[1::2], dtype=float)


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


def run_pyagrum(case: Case, sweeps: int) -> tuple[float, Array]:
    """By Gibbs sampling or, with no sweeps, exactly."""
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
    pyagrum.setNumberOfThreads(1)
    pyagrum.initRandom(1)
    net = pyagrum_network(case)
    before = time.perf_counter()
    engine = pyagrum.GibbsSampling(net) if sweeps else pyagrum.LazyPropagation(net)
    if sweeps:
        engine.setMaxIter(sweeps)
        engine.setEpsilon(0)
        engine.setMinEpsilonRate(0)
    engine.setEvidence({f"y{i}": 1 for i in range(len(case.leaks))})
    try:
        engine.makeInference()
        marginals = np.array([engine.posterior(j)[1] for j in range(len(case.priors))])
    except pyagrum.GumException:
        return math.inf, np.zeros_like(case.priors)
    return time.perf_counter() - before, marginals


def apart(limit: float, case: Case, sweeps: int) -> tuple[float, Array]:
    """Runs pyAgrum in a process that can be stopped."""
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(run_pyagrum, (case, sweeps)).get(limit)
        except (multiprocessing.TimeoutError, MemoryError):
            return math.inf, np.zeros_like(case.priors)


def time_to_goal(sample: Sampler, truth: Array, limit: float) -> str:
    """Doubles the sweeps until a run is close enough, by luck or not. Only that run is timed."""
    sweeps = 16
    while True:
        seconds, marginals = sample(sweeps)
        error = np.abs(marginals - truth).max()
        if seconds == math.inf:
            return "no answer"
        if error <= GOAL:
            return f"{1000 * seconds:,.1f}"
        if 2 * seconds > limit or sweeps >= 1 << 26:
            return f"{error:.2f} off after {seconds:.2g} s"
        sweeps *= 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="rivals, planted, or NETWORK[:ROW] under LATENT_DATA_DIR/noisy_or")
    parser.add_argument("--driver", type=Path, required=True)
    parser.add_argument("--limit", type=float, default=20, help="seconds for one run of a peer")
    arguments = parser.parse_args()
    real = ["promedas_11", "promedas_23", "promedas_32", "health_graph:0", "health_graph:10"]
    real += ["qmr_synthetic:0", "qmr_synthetic:10", "qmr_synthetic:15"]
    limit = arguments.limit
    print("| ms | positives | latent, with hindsight | latent, default call | JAGS | pyAgrum, Gibbs |", end="")
    print(f" latent, exact | pyAgrum, exact |\n|---|{'--:|' * 7}")
    for name in arguments.cases or ["rivals", *(real if "LATENT_DATA_DIR" in os.environ else ["planted"])]:
        case = load_case(name)
        ours = partial(run_ours, arguments.driver, case)
        exact_seconds, truth = ours("exact")
        junction_seconds, junction_marginals = apart(limit, case, 0)
        assert junction_seconds == math.inf or np.allclose(junction_marginals, truth)
        cells = [
            time_to_goal(partial(ours, "gibbs"), truth, limit),
            f"{1000 * ours('gibbs')[0]:.1f}",
            time_to_goal(partial(run_jags, case), truth, limit),
            time_to_goal(partial(apart, limit, case), truth, limit / 8),
            f"{1000 * exact_seconds:.2g}" if exact_seconds < 0.1 else f"{1000 * exact_seconds:.0f}",
            f"{1000 * junction_seconds:,.0f}" if junction_seconds < math.inf else "no answer",
        ]
        print(f"| {name} | {len(case.leaks)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
