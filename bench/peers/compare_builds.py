"""Times the main fits, from the headers alone, built with plain -O2 and with -march=native."""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Build(NamedTuple):
    compiler: str
    flags: str
    root: Path = ROOT


class Column(NamedTuple):
    title: str
    build: Build
    limit: str = ""


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), text=True, stdout=subprocess.PIPE, check=True).stdout


def compile_fits(build: Build, program: Path) -> None:
    eigen = output_of("pkg-config", "--cflags", "eigen3").split()
    flags = ["-std=c++20", "-O2", "-w", *build.flags.split(), f"-I{build.root}/include", *eigen]
    output_of(
        build.compiler, *flags, ROOT / "bench/fits/whole_fits.cpp", "-lbenchmark_main", "-lbenchmark", "-o", program
    )


def milliseconds(program: Path, limit: str, fit: str) -> float:
    flags = [f"--benchmark_filter=^{fit}$", "--benchmark_min_time=0.1", "--benchmark_format=json"]
    text = output_of("env", f"LATENT_INSTRUCTION_SET={limit}", program, *flags)
    return float(json.loads(text)["benchmarks"][0]["cpu_time"]) / 1e6


def print_table(compiler: str, other: Path | None, rounds: int, folder: Path) -> None:
    plain = Build(compiler, "")
    columns = [
        Column("`-O2`", plain),
        Column("over `-O2 -march=native`", Build(compiler, "-march=native")),
        *([Column(f"over {other.name}", Build(compiler, "-march=native -DNDEBUG", other))] if other else []),
        Column("over AVX2", plain, "avx2"),
        Column("over the baseline", plain, "baseline"),
    ]
    programs = {column.build: folder / str(number) for number, column in enumerate(columns)}
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compile_fits, programs, programs.values()))
    print(f"\n| {compiler} | {' | '.join(column.title for column in columns)} |\n|---|{'--:|' * len(columns)}")
    for fit in output_of(programs[plain], "--benchmark_list_tests").split():
        # Each in a new process, as a user's fit would be, and by turns, since the machine's speed drifts.
        times: dict[Column, list[float]] = defaultdict(list)
        for column in columns * rounds:
            times[column].append(milliseconds(programs[column.build], column.limit, fit))
        first, *others = (min(times[column]) for column in columns)
        print(f"| `{fit}` | {first:.3g} ms | {' | '.join(f'{first / own:.2f}' for own in others)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compilers", nargs="+", default=list(filter(shutil.which, ["g++", "clang++-19"])))
    parser.add_argument("--against", type=Path, help="another checkout, to be built with -march=native -DNDEBUG")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for name in options.compilers:
        with tempfile.TemporaryDirectory() as temporary:
            print_table(name, options.against and options.against.resolve(), options.rounds, Path(temporary))
