"""Times latent's drivers and the peers' calls in the same way."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


def timed(fit: Callable[[], Result]) -> tuple[float, Result]:
    """The best time of up to three runs within a second, as in measure.hpp, and the result."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        before = time.perf_counter()
        result = fit()
        times.append(time.perf_counter() - before)
    return min(times), result


def run_driver(driver: Path, *arguments: object) -> dict[str, float]:
    """Runs a driver on one thread, and returns the figures that it prints."""
    command = [str(driver), *map(str, arguments), "--threads=1"]
    figures: dict[str, float] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return figures
