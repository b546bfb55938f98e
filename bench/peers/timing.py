"""Times latent's drivers and the peers' calls in the same way."""

import argparse
import json
import subprocess
import time
import warnings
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


def run_comparisons(description: str, parts: dict[str, Callable[[Path], None]]) -> None:
    """Runs the parts that the command line names, each with its driver."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--driver", type=Path, required=True)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts or parts:
        parts[name](arguments.driver)
