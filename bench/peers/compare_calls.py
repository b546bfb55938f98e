"""What a call from Python costs beyond the same call from C++, and whether it gives the same bits."""

import ctypes
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import latent
import numpy as np
from records import Array, timed
from report import duration, row
from scipy.sparse import csr_array

ROUNDS, SECONDS = 7, 3


def compare(library: ctypes.CDLL, name: str, member: str, x: Array | csr_array, k: int) -> str:
    """The best times, by turns, since the machine's speed drifts."""
    call = partial(getattr(latent, name), x, k or 0.1, threads=1)
    cost, result = timed(call, runs=1)
    expected = getattr(result, member)
    found = np.empty_like(expected)
    arrays = [x] * 3 if isinstance(x, np.ndarray) else [x.data, x.indptr, x.indices]
    python: list[float] = []
    direct, start = [], time.perf_counter()
    while len(python) < ROUNDS or time.perf_counter() < start + SECONDS:
        before = time.perf_counter()
        call()
        python.append(time.perf_counter() - before)
        direct.append(
            library.direct_call(name.encode(), *x.shape, *(array.ctypes for array in arrays), k, found.ctypes)
        )
    ours, theirs = min(python), min(direct)
    return row(
        f"`{name}`, {x.shape[0]:,} x {x.shape[1]:,}",
        duration(theirs),
        f"{ours / theirs:.2f}",
        f"{1e6 * (ours - theirs):.0f}" if theirs < 0.002 else "",
        "yes" if found.tobytes() == expected.tobytes() else "**no**",
        f"{cost.peak_bytes / 1e6:.0f} MB",
    )


def main() -> None:
    warnings.simplefilter("ignore")
    library = ctypes.CDLL(str(Path(sys.argv[1]).resolve()))
    library.direct_call.restype = ctypes.c_double
    random = np.random.default_rng(0)
    print(
        "| Call | From C++ | Python over C++ | Microseconds more | Same bits | Peak memory |\n|---|--:|--:|--:|---|--:|"
    )
    for n, d in [(60, 3), (20_000, 20)]:
        clusters = random.normal(size=(n, d)) + 6 * np.eye(d)[random.integers(3, size=n)]
        counts = latent.planted_topics(documents=n, words=10 * d * d, topics=d).counts
        print(compare(library, "fit_topics", "topics", counts, d))
        print(compare(library, "fit_gaussian_mixture", "means", clusters, 3))
        print(compare(library, "fit_ica", "components", random.laplace(size=(n, d)), d))
        print(
            compare(library, "separable_nmf", "components", random.dirichlet([0.3] * 3, n) @ random.random((3, d)), 3)
        )
        print(compare(library, "robust_mean", "mean", clusters, 0))
    large = random.random((1_000_000, 100))  # 800 MB
    print(compare(library, "separable_nmf", "components", large, 3))


if __name__ == "__main__":
    main()
