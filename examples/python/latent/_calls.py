"""What every call shares: progress, warnings, and choosing among functions of one name."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from latent import _core
from latent._convert import FilePath, Result

# True shows a bar. A function gets the stage, the steps done and their limit, and cancels by returning False.
Progress: TypeAlias = bool | Callable[[str, int, int], bool | None]


class FitWarning(UserWarning):
    """A fit's status is not `converged`. Its result is returned all the same, and its report has this message."""


def draw_bar(stage: str, done: int, limit: int) -> None:
    width = 30
    bar = "#" * (width * done // max(limit, 1))
    print(f"\r[{bar:{width}}] {stage} {done} of at most {limit}".ljust(79), end="", file=sys.stderr, flush=True)


def call(number: int, arguments: tuple[object, ...], progress: Progress = False) -> Any:
    watch = progress if callable(progress) else draw_bar if progress else None
    try:
        result = _core.call(number, arguments, watch and (lambda *state: watch(*state) not in (False,)))
    finally:
        if watch is draw_bar:
            print(file=sys.stderr)
    for part in result if isinstance(result, list) else [result]:
        report = getattr(getattr(part, "model", part), "report", None)
        if report is not None and report.status != "converged" and not isinstance(arguments[0], str | Path):
            warnings.warn(f"{report.status}: {report.message}", FitWarning, stacklevel=3)
    return result


def call_on_each(number: int, result: Result, *arguments: Any) -> Any:
    """Broadcasts as NumPy does."""
    arrays = np.broadcast_arrays(*arguments)
    return _core.call(number, (result, *(array.ravel() for array in arrays)), None).reshape(arrays[0].shape)[()]


def by_model(name: str, forms: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    def function(model: Result, *ordered: Any, **named: Any) -> Any:
        if type(model) not in forms:
            kinds = " or ".join(kind.__name__ for kind in forms)
            raise TypeError(f"model: it must be a {kinds}, not {type(model).__name__}")
        return forms[type(model)](model, *ordered, **named)

    function.__name__ = function.__qualname__ = name
    function.__module__ = "latent._api"
    function.__doc__ = "\n".join(f"For a {kind.__name__}: {form.__doc__}" for kind, form in forms.items())
    return function


def is_saved_in_float(folder: FilePath, first_field: str) -> bool:
    """The loader reports a file that is missing or damaged."""
    file = Path(folder, f"{first_field}.npy")
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return b"f4'" in stream.read(32)
