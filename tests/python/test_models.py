"""Results as objects: their fields, pickles and folders."""

import copy
import gc
import pickle
import re
from pathlib import Path

import latent
import numpy as np
import pytest
import scipy.sparse

pytestmark = pytest.mark.filterwarnings("ignore::latent.FitWarning")


def bits(value):
    if hasattr(value, "__match_args__"):
        return type(value), {name: bits(getattr(value, name)) for name in value.__match_args__}
    if isinstance(value, list):
        return [bits(item) for item in value]
    array = value.toarray() if scipy.sparse.issparse(value) else np.asarray(value)
    return array.dtype, array.shape, array.tobytes()


def test_law_a_model_survives_pickles_and_folders_bit_for_bit(models, tmp_path):
    assert set(models) == {name[5:] for name in dir(latent) if name.startswith("save_")}
    for name, model in models.items():
        getattr(latent, f"save_{name}")(tmp_path / name, model)
        assert bits(getattr(latent, f"load_{name}")(tmp_path / name)) == bits(model), name
        assert bits(pickle.loads(pickle.dumps(model))) == bits(model), name


def test_a_damaged_or_newer_folder_is_refused(models, tmp_path):
    latent.save_ica(tmp_path, models["ica"])
    np.save(tmp_path / "mean.npy", np.zeros(3))
    with pytest.raises(ValueError, match="its files are damaged"):
        latent.load_ica(tmp_path)
    (tmp_path / "model.txt").write_text("latent-ica 2\n")
    with pytest.raises(latent.InvalidInput, match="format 2 needs a later release"):
        latent.load_ica(tmp_path)
    with pytest.raises(ValueError, match="would be replaced"):
        latent.save_hmm(tmp_path, models["hmm"])
    with pytest.raises(OSError, match=r"Not a directory|exists"):
        latent.save_ica(tmp_path / "model.txt", models["ica"])


def test_every_member_of_a_struct_is_in_its_list_of_fields():
    headers = "".join(path.read_text() for path in (Path(__file__).parents[2] / "include").glob("latent/*/*.hpp"))
    structs = re.findall(
        r"^struct (\w+)[^{\n]*\{\n((?:  .*\n|\n)*?)  LATENT_(FIELDS|FIELDS_AFTER|MODEL)\(([^)]*)", headers, re.M
    )
    assert len(structs) > 100
    for name, body, macro, listed in structs:
        members = re.findall(r"^  (?!std::function)[\w:][^(\n]*? (\w+)(?: = .*)?;$", body, re.M)
        assert members == re.findall(r"\w+", listed)[macro != "FIELDS" :], name


def test_an_array_outlives_its_model_and_a_change_to_it(corpus):
    model = latent.fit_topics(corpus.counts, 4)
    view, before = model.topics, model.topics.copy()
    twin = copy.deepcopy(model)
    model.topics = np.zeros((2, 2))
    model.priors.alpha = 7
    assert model.topics.shape == (2, 2) and model.priors.alpha == 7 != twin.priors.alpha
    del model
    gc.collect()
    assert np.array_equal(view, before) and np.array_equal(twin.topics, before)


def test_the_uses_agree_with_numpy(models, clusters):
    x = clusters[0]
    completed, tones, cp = models["completed_matrix"], models["sinusoids"], models["cp"]
    full = completed.row_factors @ completed.column_factors.T + completed.row_biases[:, None] + completed.column_biases
    assert np.allclose(completed.predict(np.arange(36)[:, None], np.arange(30)), full + completed.mean, atol=1e-5)
    assert np.isclose(tones.predict(100.5), np.exp(0.7j * 100.5))
    assert np.allclose(latent.reconstruct(cp), np.einsum("r,ir,jr,kr->ijk", cp.weights, *cp.factors), atol=1e-5)
    assert np.allclose(models["point_sources"].locations, [[0.2, -0.4]])
    robust = models["robust_covariance"]
    squares = np.einsum("ni,ij,nj->n", x - robust.mean, np.linalg.inv(robust.covariance), x - robust.mean)
    assert np.allclose(latent.outlier_scores(robust, x) ** 2, squares, rtol=1e-3)
    # Finding 0 comes from cause 0 or from its leak.
    posterior = latent.exact_posterior(models["noisy_or"], {"positive": [0]})
    assert np.isclose(posterior.marginals[0], 0.1 * 0.901 / (0.1 * 0.901 + 0.9 * 0.01))
    drawn = latent.sample(models["hmm"], 500, seed=3)
    assert np.mean(latent.viterbi(models["hmm"], drawn.symbols) == drawn.states) > 0.85
    assert np.array_equal(
        latent.viterbi(models["hmm"], drawn.symbols[:, None]), latent.viterbi(models["hmm"], drawn.symbols)
    )
    assert len(latent.viterbi(models["hmm"], [[0, 1], [4, 3, 2]])) == 2
    with pytest.raises(TypeError, match="must be a"):
        latent.sample(cp, 3)
