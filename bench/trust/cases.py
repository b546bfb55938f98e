"""What the sweep's problems share: a verdict, and ways to draw sizes and to match components."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Array = NDArray[Any]


class Case(NamedTuple):
    """A planted problem, once fitted. Errors are in the problem's own measure."""

    description: str
    oracle_error: float
    #: An oracle with a larger error is defeated, and the problem is left out.
    solvable: float
    error: float
    report: Any
    #: The data is no likelier under the oracle's answer, so only its start has favoured it.
    is_tied: bool = False

    @property
    def is_solvable(self) -> bool:
        return self.oracle_error <= self.solvable

    @property
    def is_wrong(self) -> bool:
        """Clearly worse than the oracle, whether that is nearly exact or only just succeeds."""
        return not self.error <= 1.5 * self.oracle_error + self.solvable / 2


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def count(random: Generator, low: float, high: float) -> int:
    return round(log_uniform(random, low, high))


def shares(random: Generator, k: int, most_uneven: float) -> Array:
    """They sum to 1, and fall evenly in their logarithm, or else drop at once from a few large to the rest."""
    ratio = random.choice([1, log_uniform(random, 1, most_uneven), most_uneven])
    sizes = np.geomspace(ratio, 1, k) if random.random() < 0.7 else np.where(np.arange(k) < max(1, k // 4), ratio, 1)
    return np.asarray(sizes / sizes.sum())


def some(random: Generator, chance: float, *traits: str) -> list[str]:
    return [trait for trait in traits if random.random() < chance]


def worst_matched(distances: Array) -> float:
    return float(distances[linear_sum_assignment(distances)].max())


def worst_group(truth: Array, found: Array) -> float:
    """1 - F1 of the true group that is found worst, so that a small one counts as much as a large one."""
    table = np.zeros((truth.max() + 1, max(truth.max(), found.max()) + 1))
    np.add.at(table, (truth, found), 1)
    return worst_matched(1 - 2 * table / np.maximum(table.sum(axis=1)[:, None] + table.sum(axis=0), 1))


def unit_rows(x: Array) -> Array:
    return np.asarray(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-300))


def worst_angle(truth: Array, found: Array) -> float:
    """In degrees, between matched rows of either sign."""
    return worst_matched(np.degrees(np.arccos(np.minimum(np.abs(unit_rows(truth) @ unit_rows(found).T), 1))))


def worst_variation(truth: Array, found: Array) -> float:
    return worst_matched(np.abs(truth[:, None] - found).sum(axis=2) / 2)
