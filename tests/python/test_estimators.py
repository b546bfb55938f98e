import latent
import numpy as np
import pytest
import sklearn.covariance
import sklearn.mixture
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore::latent.FitWarning")


@parametrize_with_checks(
    [
        latent.Topics(),
        latent.NMF(),
        latent.GaussianMixture(),
        latent.ICA(),
        latent.Dictionary(),
        latent.RobustCovariance(),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_search_over_a_pipeline_finds_the_topics_of_texts(corpus):
    texts = [" ".join(f"w{j}" for j in np.repeat(np.arange(120), row)) for row in corpus.counts.toarray().astype(int)]
    pipeline = make_pipeline(CountVectorizer(), latent.Topics())
    search = GridSearchCV(pipeline, {"topics__n_components": [1, 2, 4]}, cv=3, n_jobs=2).fit(texts)
    assert search.best_params_ == {"topics__n_components": 4}
    assert np.allclose(search.transform(texts).sum(axis=1), 1)


@pytest.mark.parametrize("kind", ["full", "diag", "spherical"])
def test_a_mixture_agrees_with_scikit_learns(clusters, kind):
    x = clusters[0]
    ours = latent.GaussianMixture(3, covariance_type=kind).fit(x)
    theirs = sklearn.mixture.GaussianMixture(3, covariance_type=kind, means_init=ours.means_, tol=1e-9).fit(x)
    assert np.allclose(ours.covariances_, theirs.covariances_, atol=1e-4)
    assert np.allclose([ours.score(x), ours.bic(x), ours.aic(x)], [theirs.score(x), theirs.bic(x), theirs.aic(x)])


def test_transformers_undo_themselves_and_feed_a_classifier(clusters):
    x, labels = abs(clusters[0]), clusters[1]
    for transformer in (latent.ICA(), latent.NMF(4), latent.Dictionary(4, transform_n_nonzero_coefs=3)):
        pipeline = make_pipeline(transformer, LogisticRegression(max_iter=1000)).fit(x, labels)
        assert pipeline.score(x, labels) > 0.98
        assert np.linalg.norm(transformer.inverse_transform(transformer.transform(x)) - x) < 0.1 * np.linalg.norm(x)


def test_a_robust_covariance_ignores_outliers():
    x = np.random.default_rng(0).normal(size=(2000, 3)) * [1, 2, 3]
    x[:200] += 25
    ours = latent.RobustCovariance().fit(x)
    clean = sklearn.covariance.EmpiricalCovariance().fit(x[200:])
    assert not ours.support_[:200].any()
    assert np.allclose(ours.mahalanobis(x), clean.mahalanobis(x), rtol=0.1, atol=0.1)
    assert np.isclose(ours.score(x[200:]), clean.score(x[200:]), atol=0.01)
