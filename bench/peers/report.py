"""Runs a section's problems, prints their records as Markdown, and keeps the marked blocks of the benchmarks page."""

import argparse
import json
import logging
import math
import os
import platform
import re
import shlex
import sys
import warnings
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from records import Problem, Record, output_of, records

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/benchmarks.md"
PEERS_HEAD = """| Problem | Program | Quality | As good | Time | Time / latent's | Peak memory |
|---|---|---|---|--:|--:|--:|"""
FILES_HEAD = """| File | Time | Time / the first's | Peak memory | Memory / the first's |
|---|--:|--:|--:|--:|"""
SUMMARY_HEAD = """| Section | Fastest peer | Fastest peer that is as good | Rows of peers | Faster | Better | Smaller |
|---|---|---|--:|--:|--:|--:|"""


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,.10g}" if number < math.inf else ""


def bold(text: str, lost: bool) -> str:
    return f"**{text}**" if lost else text


def duration(seconds: float) -> str:
    return rounded(seconds) and (f"{rounded(1000 * seconds)} ms" if seconds < 1 else f"{rounded(seconds)} s")


def megabytes(record: Record) -> float:
    """Rounded up, since the kernel's count is rough and allocators keep small blocks."""
    return max(1, math.ceil(record.cost.peak_bytes / 1e6)) if record.cost.peak_bytes < math.inf else math.inf


def losses(record: Record, ours: Record) -> list[bool]:
    wins = record.cost.seconds < ours.cost.seconds, record.better, megabytes(record) < megabytes(ours)
    return [record.peer and win for win in wins]


def peer_rows(table: list[Record]) -> Iterator[str]:
    ours = table[0]
    for record in table:
        faster, _, smaller = losses(record, ours)
        seconds, size = record.cost.seconds, megabytes(record)
        memory = f"{size:,} MB{' (process)' * record.cost.whole_process}" if size < math.inf else ""
        as_good = ("yes" if record.as_good else "no") if record.peer else ""
        costs = duration(seconds), bold(rounded(seconds / ours.cost.seconds), faster), bold(memory, smaller)
        yield row(record.problem if record is ours else "", record.program, record.quality, as_good, *costs)


def file_rows(table: list[Record]) -> Iterator[str]:
    for record in table:
        time, size = (rounded(record.cost[i] / table[0].cost[i]) for i in (0, 1))
        yield row(record.program, duration(record.cost.seconds), time, f"{megabytes(record):,} MB", size)


def summary_row(section: str, tables: list[list[Record]]) -> str:
    pairs = [(record, table[0]) for table in tables for record in table if record.peer]

    def worst(only_as_good: bool) -> str:
        ratios = [
            (peer.cost.seconds / ours.cost.seconds, f"{peer.program}; {peer.problem}")
            for peer, ours in pairs
            if peer.cost.seconds < math.inf and (peer.as_good or not only_as_good)
        ]
        ratio, where = min(ratios, default=(math.inf, ""))
        return f"{bold(rounded(ratio), ratio < 1)}: {where}" if ratios else "none"

    counts = (sum(losses(*pair)[kind] for pair in pairs) for kind in range(3))
    return row(section, worst(False), worst(True), len(pairs), *counts)


def machine() -> str:
    cpu = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    details = [f"{key} {cpu[key]}" for key in ("cpu family", "model") if key in cpu]
    details += [flag for flag in ("avx2", "avx512f", "hypervisor") if flag in cpu.get("flags", "").split()]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    processor = f"{os.cpu_count()} cores of {cpu.get('model name', platform.machine())} ({', '.join(details)})"
    return f"{processor}, {memory:.0f} GB, {platform.freedesktop_os_release()['PRETTY_NAME']}"


def compiler_version(compiler: str) -> str:
    return output_of(compiler, "--version").splitlines()[0]


def build_facts(build: Path) -> dict[str, str]:
    return dict(json.loads((build / "build.json").read_text()))


def versions(build: Path, *packages: str) -> list[str]:
    """latent's, and those of the Python packages."""
    facts = build_facts(build)
    compiler = f"{compiler_version(facts['compiler'])}, {facts['type']}"
    ours = f"latent {version('latent')}, from Python ({compiler}, Eigen {facts['Eigen'] or 'as fetched'})"
    return [ours, *(f"{package} {version(package)}" for package in (*packages, "numpy"))]


def replace_block(page: str, name: str, text: str) -> str:
    before, begin, rest = page.partition(f"<!-- begin {name} -->\n")
    _, end, after = rest.partition(f"<!-- end {name} -->")
    if not end:
        raise SystemExit(f"{PAGE} has no block for {name}")
    return f"{before}{begin}\n{text}\n\n{end}{after}"


def write_block(section: str, text: str) -> None:
    page = replace_block(PAGE.read_text(), section, text)
    # Each block carries its row of the summary, so no other section needs to run again.
    rows = re.findall(r"^<!-- summary (.*) -->$", page, re.MULTILINE)
    PAGE.write_text(replace_block(page, "summary", "\n".join([SUMMARY_HEAD, *rows])) if rows else page)


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("words", nargs="*", help="run only the problems whose names contain one of these")
    parser.add_argument("--seeds", type=int, help="for every problem (default: one if its peers are slow)")
    parser.add_argument("--full", action="store_true", help="add the slow rows that are left out by default")
    parser.add_argument("--write", action="store_true", help="replace this section's block in docs/benchmarks.md")
    parser.add_argument("--build", type=Path, required=True, help="the benchmarks' build folder; bench/run gives it")
    return parser


def report(section: str, options: argparse.Namespace, problems: Sequence[Problem], programs: Sequence[str]) -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    chosen = [p for p in problems if any(word.lower() in p.name.lower() for word in options.words or [""])]
    missing = [p.name for p in chosen if not p.needs.exists()]
    chosen = [p for p in chosen if p.needs.exists()]
    if not chosen:
        raise SystemExit(f"Nothing to run. The problems are: {'; '.join(p.name for p in problems)}. No data: {missing}")
    if options.seeds is not None and options.seeds < 1:
        raise SystemExit("--seeds must be at least 1")
    if options.write:
        replace_block(PAGE.read_text(), section, "")  # fails now, not after the run
    lines: list[str] = []

    def show(*more: str) -> None:
        lines.extend(more)
        print(*more, sep="\n", flush=True)

    head, rows = (FILES_HEAD, file_rows) if section == "compiling" else (PEERS_HEAD, peer_rows)
    show(head)
    tables = []
    for problem in chosen:
        tables.append(list(records(problem, options.build, options.seeds or problem.seeds, options.full)))
        show(*rows(tables[-1]))
    if rules := dict.fromkeys(p.metrics[0].rule() for p in chosen if p.metrics):
        show("", f"By the first figure of its row, a peer is as good if {'; or '.join(rules)}.")
    if missing:
        show("", f"Not run, for lack of data: {'; '.join(missing)}.")
    arguments = [word for word in sys.argv[1:] if word != "--write" and not word.startswith("--build=")]
    command = shlex.join(["bench/run", section, *arguments])
    show("", f"`{command}` took {sum(os.times()[:4]) / 60:.1f} CPU minutes on {machine()}.")
    show(f"Programs: {'; '.join(programs)}.")
    if options.write:
        write_block(section, "\n".join(lines + ["", f"<!-- summary {summary_row(section, tables)} -->"] * bool(rules)))
