"""scikit-learn estimators over the library's calls. Each keeps the library's own result in `model_`.

Parameters have scikit-learn's names. None leaves the library's default. There is no `n_init`, since no fit needs
restarting. `random_state=None` is the seed 0, and `n_jobs=None` is all threads.
"""

import numbers
import warnings
from typing import Any, Self

import numpy as np
from latent import _api as api
from latent._calls import FitWarning
from latent._convert import Array, MatrixLike

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, DensityMixin, TransformerMixin
    from sklearn.utils import check_array, check_random_state
    from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data
except ImportError as error:
    raise ImportError("latent's estimators need scikit-learn 1.6 or later; its functions do not") from error

__all__ = ["ICA", "NMF", "Dictionary", "GaussianMixture", "RobustCovariance", "Topics"]
FLOATS = (np.float64, np.float32)


class Estimator(BaseEstimator):  # type: ignore[misc]
    random_state: Any
    n_jobs: int | None
    # Counts and amounts are nonnegative, and may be sparse.
    _takes_counts = False
    _fewest_rows = 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = self._takes_counts
        if tags.transformer_tags:
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _data(self, X: MatrixLike, fitting: bool = False) -> Any:
        if not fitting:
            check_is_fitted(self)
        sparse, rows = self._takes_counts and "csr", self._fewest_rows if fitting else 1
        x = validate_data(self, X, reset=fitting, accept_sparse=sparse, dtype=FLOATS, ensure_min_samples=rows)
        if self._takes_counts:
            check_non_negative(x, type(self).__name__)
        return x

    def _threads(self) -> int:
        return max(self.n_jobs or 0, 0)

    def _options(self, **options: Any) -> dict[str, Any]:
        seed = self.random_state
        if not isinstance(seed, numbers.Integral | None):
            seed = check_random_state(seed).randint(2**31)
        options.update(seed=seed, threads=self._threads())
        return {name: value for name, value in options.items() if value is not None}

    def _keep(self, model: Any) -> Self:
        self.model_ = model
        self.n_iter_ = max(model.report.iterations, 1)
        self.converged_ = model.report.status == "converged"
        return self


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    n_components: Any
    components_: Array

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _count(self, most: int) -> int:
        """As `FastICA` does, it takes fewer components than were asked for if the data can have no more."""
        wanted: int = most if self.n_components in (None, "auto") else self.n_components
        if wanted > most:
            warnings.warn(f"n_components is {wanted}, but this data allows {most}", FitWarning, stacklevel=3)
        return min(wanted, most)


class Topics(Transformer):
    """`fit_topics`, in place of `LatentDirichletAllocation`. Each row of `components_` sums to 1."""

    _takes_counts = True

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: float | None = None,
        topic_word_prior: float | None = None,
        max_iter: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        options = self._options(alpha=self.doc_topic_prior, beta=self.topic_word_prior, max_iterations=self.max_iter)
        x = self._data(X, fitting=True)
        self._keep(api.fit_topics(x, self._count(x.shape[1]), **options))
        self.components_ = self.model_.topics
        return self

    def transform(self, X: MatrixLike) -> Array:
        """Each document's proportions."""
        x = self._data(X)
        return api.infer_proportions(self.model_, x, threads=self._threads())

    def perplexity(self, X: MatrixLike) -> float:
        """Of half of each document's words, given the other half; see `held_out_perplexity`."""
        x = self._data(X)
        return api.held_out_perplexity(self.model_, x, x, threads=self._threads())

    def score(self, X: MatrixLike, y: object = None) -> float:
        """The log-likelihood for each word behind `perplexity`. Higher is better."""
        return -float(np.log(self.perplexity(X)))


class NMF(Transformer):
    """`separable_nmf`, in place of `NMF`. With `polish`, it goes on to lower the residual as that does."""

    _takes_counts = True

    def __init__(
        self,
        n_components: int | None = None,
        *,
        polish: bool = True,
        tol: float | None = None,
        max_iter: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.polish = polish
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        x = self._data(X, fitting=True)
        self.n_components_ = self._count(min(x.shape))
        options = self._options(polish=self.polish, tolerance=self.tol, max_iterations=self.max_iter)
        self._keep(api.separable_nmf(x, self.n_components_, **options))
        self.components_ = self.model_.components
        self.reconstruction_err_ = self.model_.report.residual * np.linalg.norm(
            x if isinstance(x, np.ndarray) else x.data
        )
        return self

    def transform(self, X: MatrixLike) -> Array:
        x = self._data(X)
        return api.infer_weights(self.model_, x, threads=self._threads())

    def inverse_transform(self, X: MatrixLike) -> Any:
        check_is_fitted(self)
        return check_array(X, accept_sparse=True) @ self.components_


class ICA(Transformer):
    """`fit_ica`, in place of `FastICA`. As there, `components_` unmixes to unit variance, and `mixing_` mixes."""

    _fewest_rows = 2

    def __init__(
        self,
        n_components: int | None = None,
        *,
        noise: str = "detect",
        tol: float | None = None,
        max_iter: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.noise = noise
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        x = self._data(X, fitting=True)
        options = self._options(noise=self.noise, tolerance=self.tol, max_iterations=self.max_iter)
        self._keep(api.fit_ica(x, 0 if self.n_components is None else self._count(x.shape[1]), **options))
        deviations = api.infer_sources(self.model_, x, threads=self._threads()).std(axis=0)
        self._scale = np.where(deviations > 0, deviations, 1)
        self.components_, self.mixing_ = (
            self.model_.unmixing / self._scale[:, None],
            self.model_.components.T * self._scale,
        )
        self.mean_ = self.model_.mean
        return self

    def transform(self, X: MatrixLike) -> Any:
        x = self._data(X)
        return api.infer_sources(self.model_, x, threads=self._threads()) / self._scale

    def inverse_transform(self, X: MatrixLike) -> Any:
        check_is_fitted(self)
        return check_array(X) @ self.mixing_.T + self.mean_


class Dictionary(Transformer):
    """`fit_dictionary`, in place of `DictionaryLearning`.

    The sparsity holds in the fit too. By default it is a tenth of the columns.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        transform_n_nonzero_coefs: int | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.transform_n_nonzero_coefs = transform_n_nonzero_coefs
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        x = self._data(X, fitting=True)
        atoms = min(x.shape) if self.n_components is None else self.n_components
        self.sparsity_ = self.transform_n_nonzero_coefs or max(1, min(x.shape[1] // 10, atoms))
        self._keep(
            api.fit_dictionary(
                x, atoms, self.sparsity_, **self._options(tolerance=self.tol, max_iterations=self.max_iter)
            )
        )
        self.components_ = self.model_.atoms
        return self

    def transform(self, X: MatrixLike) -> Any:
        x = self._data(X)
        return api.sparse_encode(x, self.components_, self.sparsity_, threads=self._threads()).toarray()

    def inverse_transform(self, X: MatrixLike) -> Any:
        check_is_fitted(self)
        return check_array(X, accept_sparse=True) @ self.components_


class GaussianMixture(DensityMixin, Estimator):  # type: ignore[misc]
    """`fit_gaussian_mixture`. `covariance_type` is "full", "diag" or "spherical"; `tol` is in nats for each row."""

    _fewest_rows = 2

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float | None = None,
        reg_covar: float | None = None,
        max_iter: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        x = self._data(X, fitting=True)
        kind = "diagonal" if self.covariance_type == "diag" else self.covariance_type
        options = self._options(
            variance_floor=self.reg_covar, tolerance=self.tol and self.tol * len(x), max_iterations=self.max_iter
        )
        self._keep(api.fit_gaussian_mixture(x, self.n_components, covariance=kind, **options))
        self.weights_, self.means_, self.lower_bound_ = (
            self.model_.weights,
            self.model_.means,
            self.model_.report.log_likelihood,
        )
        stacked = np.array(self.model_.covariances)
        self.covariances_ = stacked if kind == "full" else stacked[:, 0] if kind == "diagonal" else stacked[:, 0, 0]
        self.precisions_ = np.linalg.inv(stacked) if kind == "full" else 1 / self.covariances_
        return self

    def predict_proba(self, X: MatrixLike) -> Array:
        x = self._data(X)
        return api.responsibilities(self.model_, x, threads=self._threads())

    def predict(self, X: MatrixLike) -> Any:
        return self.predict_proba(X).argmax(axis=1)

    def fit_predict(self, X: MatrixLike, y: object = None) -> Any:
        return self.fit(X).predict(X)

    def score_samples(self, X: MatrixLike) -> Array:
        x = self._data(X)
        return api.row_log_likelihoods(self.model_, x, threads=self._threads())

    def score(self, X: MatrixLike, y: object = None) -> float:
        return float(self.score_samples(X).mean())

    def bic(self, X: MatrixLike) -> float:
        x = self._data(X)
        return api.bic(self.model_, x, threads=self._threads())

    def aic(self, X: MatrixLike) -> float:
        scores = self.score_samples(X)
        k, d = self.means_.shape
        spread = d * (d + 1) // 2 if self.covariances_.ndim == 3 else self.covariances_[0].size
        return float(2 * (k * (1 + d + spread) - 1 - scores.sum()))

    def sample(self, n_samples: int = 1) -> tuple[Array, Array]:
        check_is_fitted(self)
        drawn = api.sample(self.model_, n_samples, **self._options())
        return drawn.rows, drawn.labels


class RobustCovariance(Estimator):
    """`robust_covariance`, in place of `MinCovDet`. At most a share `epsilon` of the rows is taken to be bad.

    `support_fraction`, if it is given, stands for 1 - `epsilon`.
    """

    _fewest_rows = 2

    def __init__(
        self,
        *,
        epsilon: float = 0.25,
        support_fraction: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.epsilon = epsilon
        self.support_fraction = support_fraction
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        epsilon = self.epsilon if self.support_fraction is None else 1 - self.support_fraction
        self._keep(api.robust_covariance(self._data(X, fitting=True), epsilon, **self._options()))
        self.location_, self.covariance_ = self.model_.mean, self.model_.covariance
        self.precision_ = np.linalg.pinv(self.covariance_, hermitian=True)
        self.support_, self.dist_ = self.model_.weights > 0, self.model_.scores**2
        return self

    def get_precision(self) -> Any:
        check_is_fitted(self)
        return self.precision_

    def mahalanobis(self, X: MatrixLike) -> Array:
        """Squared, as scikit-learn's are."""
        x = self._data(X)
        return api.outlier_scores(self.model_, x, threads=self._threads()) ** 2

    def score(self, X: MatrixLike, y: object = None) -> float:
        """The rows' mean log-likelihood under the Gaussian."""
        return float(-(self.mahalanobis(X).mean() + np.linalg.slogdet(2 * np.pi * self.covariance_)[1]) / 2)
