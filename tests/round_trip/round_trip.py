"""What pandas, R, NumPy, SciPy and NetworkX write with their defaults must read back to the same values and names.

Usage: round_trip.py PRINT_FILE [FIRST_SEED [SEEDS]]. A refusal passes only where the file is allowed to be doubtful,
and if the option that it names then gives the right table.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

AWKWARD = [
    "a,b",
    "a;b",
    "x|y",
    'say "hi"',
    '5" disk',
    '"quoted" word',
    "it's",
    "two words",
    "two\nlines",
    "tab\there",
    "#tag",
    "%fat",
    "Größe",
    "試料",
    "2020Q1",
    "12 Angry Men",
    "18-24",
    "1st",
    "=1+1",
    "C:\\dir\\f",
    "{x}",
    "(a)",
    "total",
    "e",
    "a.b",
]
LIKE_VALUES = ["007", "1917", "NA", "nan", "1e5", "?", "2024-01-31", "12%"]


def labels(rng, count, banned="", like_values=True):
    """Distinct. Under half of them could be taken for values."""
    pool = [label for label in AWKWARD if not set(label) & set(banned)]
    names = rng.sample(LIKE_VALUES, rng.randint(0, min(3, (count - 1) // 3))) if like_values else []
    while len(names) < count:
        name = rng.choice(pool)
        names.append(name if name not in names else f"{name}_{len(names)}")
    return rng.sample(names, count)


def numbers(rng, rows, columns, missing=True):
    draw = np.random.default_rng(rng.getrandbits(32))
    values = draw.normal(size=(rows, columns)) * 10.0 ** draw.integers(-7, 9, columns)
    for j in range(columns):
        digits = rng.choice([None, None, 0, 1, 2, 3])
        if digits is not None:
            values[:, j] = np.round(draw.normal(size=rows) * 10.0 ** rng.randint(0, 4), digits)
    if missing and rng.random() < 0.4:
        values[:-1][draw.random((rows - 1, columns)) < 0.15] = np.nan
    return values


class Checker:
    def __init__(self, program):
        self.reader = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.counts = Counter()

    def read(self, how, path):
        print(how, path, file=self.reader.stdin, flush=True)
        return json.loads(self.reader.stdout.readline())

    def check(self, writer, path, is_right, how="t", settles=None):
        found = self.read(how, path)
        outcome = "right"
        for option, letter in (settles or {}).items():
            if f"CsvOptions::{option}" in found.get("error", ""):
                how += letter
                found, outcome = self.read(how, path), "refused, then right"
        if "error" in found or not is_right(found):
            outcome = "WRONG"
            print(f"{writer}, {path.name}:\n{path.read_bytes()[:150]}\n=> {str(found)[-250:]}")
        self.counts[writer, outcome] += 1

    def table(self, writer, path, values, columns=None, rows=None, digits=17, settles=None):
        def is_right(found):
            return (
                len(found["values"]) == values.size
                and np.allclose(
                    np.array(found["values"], float), values.ravel(), 10.0 ** (1 - digits), 0, equal_nan=True
                )
                and columns in (None, found["columns"])
                and rows in (None, found["rows"])
            )

        self.check(writer, path, is_right, settles=settles)

    def pairs(self, writer, path, pairs):
        expected = sorted([str(a), str(b), float(value)] for a, b, value in pairs)
        self.check(writer, path, lambda found: sorted(found["pairs"]) == expected, "p")


def with_pandas(rng, path, checker):
    n, d = rng.randint(5, 40), rng.randint(1, 6)
    values, columns = numbers(rng, n, d), labels(rng, d)
    frame = pd.DataFrame(values, columns=columns)
    for name in columns:
        if rng.random() < 0.7 and (frame[name] % 1 == 0).all():
            frame[name] = frame[name].astype(int)
    long_ids = [570306133677760513 + i for i in range(n)]
    dates = pd.date_range("2024-01-30", periods=n, freq=rng.choice(["D", "7h"]), tz=rng.choice([None, "Asia/Tokyo"]))
    index = pd.Index(rng.choice([range(n), sorted(rng.sample(range(99), n)), labels(rng, n), long_ids, dates]))
    frame.set_axis(index).to_csv(path)
    checker.table("pandas", path, values, columns, list(index.astype(str)))
    frame.to_csv(path, index=False, sep=rng.choice(",\t;") if d > 1 else ",")
    checker.table("pandas, no index", path, values, columns, [], settles={"decimal": "."})
    text = labels(rng, n)
    frame.insert(rng.randint(0, d), "label", text)
    frame.to_csv(path, index=False)
    checker.table("pandas, a column of text", path, values, columns, text)
    pd.DataFrame(values).set_axis(index).to_csv(path)
    checker.table("pandas, numbered columns", path, values, list(map(str, range(d))), settles={"header": "h"})

    users, items = rng.choice([labels(rng, 9), long_ids]), rng.choice([labels(rng, 9), range(9)])
    ratings = [(rng.choice(users), rng.choice(items), rng.randint(1, 10) / 2) for _ in range(60)]
    frame = pd.DataFrame(ratings, columns=["user_id", "item_id", "rating"])
    frame[rng.sample(list(frame), 3)].to_csv(path, index=rng.random() < 0.5)
    checker.pairs("pandas, ratings", path, ratings)


def with_numpy_and_scipy(rng, path, checker):
    values = numbers(rng, rng.randint(5, 40), rng.randint(1, 6))
    np.savetxt(path, values)
    checker.table("NumPy, savetxt", path, values)
    columns = labels(rng, values.shape[1], ',\n"', like_values=False)
    np.savetxt(path, values, delimiter=",", header=",".join(columns), encoding="utf-8")
    checker.table("NumPy, with a header", path, values, columns)
    stored = np.array(np.clip(values, -6e4, 6e4), rng.choice(["<f2", ">f2", "f4", "f8"]), order=rng.choice("CF"))
    np.save(path.with_suffix(".npy"), stored)
    checker.table("NumPy, save", path.with_suffix(".npy"), stored.astype(float))

    values = np.nan_to_num(values) * (np.random.default_rng(rng.getrandbits(32)).random(values.shape) < 0.6)
    values[0, 0] = 1
    values = rng.choice([values, np.tril(values @ values.T) + np.tril(values @ values.T, -1).T])
    path = path.with_suffix(".mtx")
    scipy.io.mmwrite(path, rng.choice([values, scipy.sparse.csr_array(values)]))
    checker.table("SciPy, as a table", path, values, digits=15)
    stored = scipy.sparse.coo_array(scipy.io.mmread(path))
    checker.pairs("SciPy, as pairs", path, zip(stored.row + 1, stored.col + 1, stored.data, strict=True))


def with_networkx(rng, path, checker):
    # Its own reader cannot take blanks in a name.
    names = rng.choice([list(range(12)), labels(rng, 12, " \n\t{"), [570306133677760513 + i for i in range(12)]])
    graph = nx.relabel_nodes(nx.gnm_random_graph(12, 30, seed=rng.getrandbits(32)), dict(enumerate(names)))
    for data in (True, False):
        nx.write_edgelist(graph, path, data=data)
        checker.pairs("NetworkX", path, graph.edges(data="weight", default=1))
    for edge in graph.edges.values():
        edge.update(
            rng.choice([{}, {"kind": "a, b"}]), weight=rng.choice([int, float, np.float64])(1 + 9 * rng.random())
        )
    for write in (nx.write_edgelist, nx.write_weighted_edgelist):
        write(graph, path)
        checker.pairs("NetworkX, weights", path, graph.edges(data="weight"))


def with_r(seeds, folder, checker):
    tables = {}
    for seed in seeds:
        rng = random.Random(seed)
        n, d = rng.randint(5, 40), rng.randint(1, 6)
        # Without quotes, no reader could tell a name's own separators from the file's.
        banned = rng.choice(["", ' ,;\t\n"'])
        rows = rng.choice([labels(rng, n, banned), list(map(str, range(1, n + 1)))])
        values, columns = numbers(rng, n, d), labels(rng, d, banned)
        cells = [
            ["corner", *columns],
            *([name, *map(repr, row)] for name, row in zip(rows, values.tolist(), strict=True)),
        ]
        path = folder / f"{seed}.cells"
        path.write_text("\n".join([str(d + 1), *(cell.encode().hex() for row in cells for cell in row)]) + "\n")
        tables[path] = banned, values, columns, rows
    subprocess.run(["env", "LC_ALL=C.UTF-8", "Rscript", Path(__file__).with_name("write_tables.R"), folder], check=True)
    for path, (banned, *table) in tables.items():
        for writer in ("write.table", "write.csv", "write.csv2", "tabs"):
            for quote in ("TRUE", "FALSE") if banned else ("TRUE",):
                settles = {"decimal": "," if writer == "write.csv2" else "."}
                checker.table(f"R, {writer}", Path(f"{path}-{writer}-{quote}"), *table, digits=14, settles=settles)


def main(program, first=0, count=300):
    checker = Checker(program)
    seeds = range(int(first), int(first) + int(count))
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            for write in (with_pandas, with_numpy_and_scipy, with_networkx):
                write(random.Random(seed), Path(folder) / f"{seed}.txt", checker)
        with_r(seeds, Path(folder), checker)
    for (writer, outcome), files in sorted(checker.counts.items()):
        print(f"{writer}: {files} {outcome}")
    return any(outcome == "WRONG" for _, outcome in checker.counts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
