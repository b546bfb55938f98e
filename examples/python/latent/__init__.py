"""Learns hidden structure in data with algorithms that have recovery guarantees.

The functions have the C++ library's names, with its options as keywords. `Topics`, `NMF`, `GaussianMixture`, `ICA`,
`Dictionary` and `RobustCovariance` are scikit-learn estimators, and need it. `latent.results` has every result's class.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from latent._api import *  # noqa: F403
from latent._calls import FitWarning as FitWarning
from latent._core import InvalidInput as InvalidInput
from latent.results import *  # noqa: F403

if TYPE_CHECKING:
    from latent.estimators import *  # noqa: F403

    __version__: str

_ESTIMATORS = ("Topics", "NMF", "GaussianMixture", "ICA", "Dictionary", "RobustCovariance")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("latent")
        if name not in _ESTIMATORS:
            raise AttributeError(f"module 'latent' has no attribute {name!r}")
        return getattr(import_module("latent.estimators"), name)

    def __dir__() -> list[str]:
        has_estimators = find_spec("sklearn") is not None
        return sorted(
            {*globals(), *(_ESTIMATORS if has_estimators else ())}
            - {"Any", "TYPE_CHECKING", "find_spec", "import_module"}
        )
