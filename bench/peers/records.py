"""Measures every program in the same way, and turns a problem's trials into records."""

import ctypes
import json
import math
import os
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Result = TypeVar("Result")
DATA = Path(os.environ.get("LATENT_DATA_DIR", "LATENT_DATA_DIR"))


class Cost(NamedTuple):
    """By default, that of a program with no answer."""

    seconds: float = math.inf
    peak_bytes: float = math.inf
    whole_process: bool = False


def status_bytes(label: str) -> int:
    words = Path("/proc/self/status").read_text().split()
    return 1024 * int(words[words.index(label) + 1])


def timed(fit: Callable[[], Result], runs: int = 3) -> tuple[Cost, Result]:
    """As in measure.hpp: the best time of the runs that start within a second, and the first one's memory."""
    ctypes.CDLL(None).malloc_trim(0)  # or the fit would reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    held = status_bytes("RssAnon:")
    costs: list[Cost] = []
    while len(costs) < runs and sum(cost.seconds for cost in costs) < 1:
        before = time.perf_counter()
        result = fit()
        costs.append(Cost(time.perf_counter() - before, status_bytes("VmHWM:") - status_bytes("RssFile:") - held))
    return costs[0]._replace(seconds=min(costs).seconds), result


def output_of(*command: object, stdin: str = "", folder: Path | None = None) -> str:
    done = subprocess.run(list(map(str, command)), input=stdin, cwd=folder, text=True, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{done.args} failed:\n{done.stderr}")
    return done.stdout.strip()


@dataclass
class Bench:
    """What one seed of a problem runs with. With `full`, it includes the rows that are slow and add little."""

    build: Path
    folder: Path
    seed: int
    full: bool

    def run(self, *command: object) -> Cost:
        """Runs a program that measures itself with measure.hpp."""
        return Cost(**json.loads(output_of(*command) or "{}"))

    def fit(
        self, call: Callable[..., Result], *arguments: object, threads: int = 1, **options: object
    ) -> tuple[Cost, Result]:
        """Times one of latent's functions, here in the peers' own process."""
        return timed(partial(call, *arguments, seed=self.seed, threads=threads, **options))

    def child(self, *command: object, stdin: str = "") -> tuple[Cost, str]:
        """Runs any program in the folder. GNU time starts it, or its peak would include this process's."""
        before = time.perf_counter()
        output = output_of("time", "-f%M", "-opeak", *command, stdin=stdin, folder=self.folder)
        return Cost(time.perf_counter() - before, 1024 * int((self.folder / "peak").read_text()), True), output


class Trial(NamedTuple):
    """One run, with a score for each of its problem's metrics, or none if it has no answer."""

    program: str
    cost: Cost
    scores: Sequence[float] = ()
    note: str = ""


@dataclass(frozen=True)
class Metric:
    """A figure of quality. A peer may be worse than latent by `share` of latent's, or by `margin`, and be as good."""

    name: str
    format: str
    higher_is_better: bool = False
    share: float = 0
    margin: float = 0
    over_seeds: Callable[[Sequence[float]], float] = median

    def shortfall(self, score: float, ours: float) -> float:
        return ours - score if self.higher_is_better else score - ours

    def rule(self) -> str:
        slack = f"{100 * self.share:g}%" if self.share else f"{self.margin:g}"
        return f"its {self.name} is at most {slack} {'below' if self.higher_is_better else 'above'} latent's"


@dataclass
class Problem:
    """The first trial is latent's default call, and the first metric decides who is as good."""

    name: str
    metrics: Sequence[Metric]
    trials: Callable[[Bench], Iterable[Trial]]
    seeds: int = 1
    needs: Path = Path()


@dataclass
class Record:
    problem: str
    program: str
    quality: str
    cost: Cost
    peer: bool
    as_good: bool
    better: bool


def records(problem: Problem, build: Path, seeds: int, full: bool) -> Iterator[Record]:
    runs: dict[str, list[Trial]] = defaultdict(list)
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as folder:
            for trial in problem.trials(Bench(build, Path(folder), seed, full)):
                runs[trial.program].append(trial)

    def columns(trials: list[Trial]) -> list[tuple[float, ...]]:
        return list(zip(*(trial.scores for trial in trials if trial.scores), strict=True))

    ours = columns(next(iter(runs.values())))
    for program, trials in runs.items():
        peer = not program.startswith(("latent", "for scale"))
        parts: list[str] = []
        close, better = [], []
        for metric, scores, our_scores in zip(problem.metrics, columns(trials), ours, strict=False):
            score, our_score = metric.over_seeds(scores), metric.over_seeds(our_scores)
            shortfall, text = metric.shortfall(score, our_score), format(score, metric.format)
            close.append(shortfall <= metric.share * abs(our_score) + metric.margin)
            better.append(peer and shortfall < 0 and text != format(our_score, metric.format))
            worst = format(min(scores) if metric.higher_is_better else max(scores), metric.format)
            spread = f" (worst {worst})" if worst != text and not parts else ""
            parts.append(f"{metric.name} {f'**{text}**' if better[-1] else text}{spread}")
        for note, count in Counter(trial.note for trial in trials if trial.note).items():
            parts.append(note if count == len(trials) else f"{note} ({count} of {len(trials)})")
        seconds, peak_bytes, whole_process = zip(*(trial.cost for trial in trials), strict=True)
        cost = Cost(median(seconds), median(peak_bytes), any(whole_process))
        name = problem.name + (f" ({seeds} seeds)" if seeds > 1 else "")
        yield Record(name, program, ", ".join(parts), cost, peer, any(close[:1]), any(better))
