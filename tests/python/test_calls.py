"""How calls take their data, report, and share the process."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import latent
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.metrics import adjusted_rand_score


def means_of(x):
    return latent.fit_gaussian_mixture(x, 3, threads=2).means


def beyond_its_shape():
    return scipy.sparse.csr_array((np.ones(3), [0, 1, 4], [0, 1, 2, 3]), (3, 4))


def test_planted_truth_is_found(clusters, corpus):
    x, labels = clusters
    model = latent.fit_gaussian_mixture(x, 3, covariance="spherical")
    assert model.report.status == "converged" and model.report.status is latent.Status.converged
    assert adjusted_rand_score(labels, latent.responsibilities(model, x).argmax(axis=1)) > 0.99
    topics = latent.fit_topics(corpus.counts, 4).topics
    assert (abs(corpus.topics[:, None] - topics).sum(axis=2).min(axis=1) < 0.15).all()


def test_the_form_of_dense_data_does_not_matter(clusters):
    x = clusters[0]
    wide = np.full((len(x) + 2, 9), np.nan)
    wide[1:-1, 1:5] = x
    frame = pd.DataFrame(x)
    forms = [np.asfortranarray(x), wide[1:-1, 1:5], np.asfortranarray(wide)[1:-1, 1:5], x.repeat(2, 1)[:, ::2]]
    forms += [x[::-1].copy()[::-1], x.astype(">f8"), x.tolist(), frame, frame.astype("Float64")]
    for form in forms:
        assert np.allclose(means_of(form), means_of(x), rtol=1e-9)
    assert means_of(x.astype(np.float32)).dtype == np.float32


def test_the_form_of_sparse_data_does_not_matter(corpus):
    x = corpus.counts
    backwards = scipy.sparse.csr_matrix((x.data[::-1], x.indices[::-1], x.nnz - x.indptr[::-1]), x.shape)[::-1]
    wide = scipy.sparse.csr_array((x.data, x.indices.astype(np.int64), x.indptr.astype(np.int64)), x.shape)
    unsorted = backwards.indices.copy()
    for form in (backwards, wide, x.tocsc(), x.tocoo(), x.tolil(), x.astype(int), x.toarray()):
        assert np.array_equal(latent.fit_topics(form, 4).topics, latent.fit_topics(x, 4).topics)
    assert np.array_equal(backwards.indices, unsorted)


def test_tensors_may_be_sparse_or_have_holes():
    truth = np.einsum("ir,jr,kr->ijk", *np.random.default_rng(0).normal(size=(3, 8, 2)))
    seen = np.random.default_rng(1).random(truth.shape) < 0.7
    for tensor, missing in [
        (np.asfortranarray(truth), None),
        (scipy.sparse.coo_array(truth), None),
        (np.where(seen, truth, np.nan), {"nan": True}),
        (truth * seen, {"observed": seen}),
    ]:
        assert np.allclose(latent.reconstruct(latent.fit_cp(tensor, 2, missing=missing)), truth, atol=1e-5)


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "k is -1", lambda x: latent.fit_ica(x, -1)),
        (ValueError, "x: it has 3 dimensions", lambda x: latent.fit_ica(x[None], 2)),
        (ValueError, "nan", lambda x: latent.fit_ica(np.ma.masked_greater(x, 9), 2)),
        (ValueError, "real numbers", lambda x: latent.fit_ica(x * 1j, 2)),
        (ValueError, "noise: it is 'loud', but must be one of", lambda x: latent.fit_ica(x, 2, noise="loud")),
        (ValueError, "symbols: it must hold only whole numbers", lambda x: latent.fit_hmm(x[:, 0], 2)),
        (ValueError, "indices must be from 0 to 3", lambda x: latent.discover_noisy_or(beyond_its_shape())),
        (ValueError, "indices must be from 0 to 3", lambda x: latent.separable_nmf(beyond_its_shape().T, 1)),
        (ValueError, "masked", lambda x: latent.fit_sinusoids(np.ma.masked_greater(x[:, 0], 9), 1)),
        (ValueError, "word_documents", lambda x: latent.find_anchors(latent.WordEmbedding(x, abs(x[:, 0])), 2)),
        (TypeError, "flatnonzero", lambda x: latent.Evidence(positive=x[:, 0] > 0)),
        (TypeError, "k: it must be a whole number", lambda x: latent.fit_ica(x, 2.5)),
        (TypeError, "x: it is sparse", lambda x: latent.fit_ica(scipy.sparse.csr_array(x), 2)),
        (TypeError, "model: it must be a IcaModel", lambda x: latent.infer_sources(x, x)),
        (TypeError, "polsh", lambda x: latent.fit_ica(x, 2, polsh=False)),
    ],
)
def test_bad_input_names_its_cause(error, words, call, clusters):
    with pytest.raises(error, match=words):
        call(clusters[0])


def test_a_status_other_than_converged_is_a_warning(corpus):
    with pytest.warns(latent.FitWarning, match="iteration_limit") as caught:
        latent.fit_topics(corpus.counts, 4, max_iterations=1, tolerance=1e-9)
    assert caught[0].filename == __file__
    with pytest.warns(latent.FitWarning, match="cancelled"):
        assert latent.fit_topics(corpus.counts, 4, progress=lambda *_: False).report.status == "cancelled"
    with pytest.raises(ZeroDivisionError):
        latent.fit_topics(corpus.counts, 4, progress=lambda *_: 1 / 0)


def test_progress_shows_a_bar(corpus, capsys):
    latent.fit_topics(corpus.counts, 4, progress=True)
    assert "of at most" in capsys.readouterr().err


def test_ctrl_c_cancels_and_other_threads_run_meanwhile():
    x = np.random.default_rng(0).random((300, 200))
    start = latent.NmfModel(x[:20], np.ones((300, 20)))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    # The timer's thread runs only if the call lets go of the interpreter, and the call would not end by itself.
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt), warnings.catch_warnings(action="ignore"):
        latent.polish_nmf(x, start, max_iterations=2**30, tolerance=0)


def test_threads_and_forks_give_the_same_bits(clusters):
    x = np.tile(clusters[0], (20, 1))
    expected = means_of(x)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert all(np.array_equal(found, expected) for found in pool.map_async(means_of, [x] * 3).get(60))
    with ThreadPoolExecutor(4) as threads:
        assert all(np.array_equal(found, expected) for found in threads.map(means_of, [x] * 8))


@pytest.mark.parametrize(
    "script",
    [
        "x = np.ones((200_000, 100)); model = latent.RobustMean(np.ones(100), directions=np.eye(1, 100));"
        "use = lambda: latent.outlier_scores(model, x)",
        "x = np.ones((200_000, 100), order='F'); model = latent.IcaModel(np.eye(1, 100), np.eye(1, 100), np.ones(100));"
        "use = lambda: latent.infer_sources(model, x)",
        "columns, starts = np.tile(np.arange(200, dtype='i4'), 50_000), np.arange(0, 10**7 + 1, 200, 'i4');"
        "x = csr_array((np.ones(10**7), columns, starts));"
        "use = lambda: latent.infer_proportions(latent.TopicModel(np.full((1, 200), 0.005)), x)",
    ],
)
def test_large_input_is_not_copied(script):
    """In a process of its own, whose peak is not that of earlier tests."""
    head = "import latent, numpy as np; from resource import *; from scipy.sparse import csr_array"
    tail = "peak = lambda: getrusage(RUSAGE_SELF).ru_maxrss; before = peak(); use(); print(peak() - before)"
    kilobytes = subprocess.check_output([sys.executable, "-c", f"{head}; {script}; {tail}"])
    assert int(kilobytes) < 35_000


@pytest.mark.skipif("LATENT_PROGRAMS" not in os.environ, reason="LATENT_PROGRAMS does not name the built programs")
def test_the_bits_are_those_of_the_programs(clusters, tmp_path):
    x = clusters[0]
    np.save(tmp_path / "x.npy", x)
    for program, options, name, expected in [
        ("mixture", ["-k3"], "means", latent.fit_gaussian_mixture(x, 3).means),
        ("outliers", [], "mean", latent.robust_mean(x, 0.1).mean),
    ]:
        subprocess.run(
            [Path(os.environ["LATENT_PROGRAMS"], program), "x.npy", *options, "-o", program], cwd=tmp_path, check=True
        )
        assert np.load(tmp_path / program / f"{name}.npy").tobytes() == expected.tobytes()
    assert latent.load_gaussian_mixture(tmp_path / "mixture").report.status == "converged"


def test_the_manual_runs(tmp_path):
    for page in ("README.md", "docs/python.md"):
        blocks = (Path(__file__).parents[2] / page).read_text().split("```python\n")[1:]
        script = "\n".join(block.partition("```")[0] for block in blocks)
        texts = "texts = [f'a{i % 20} b{i % 20} c{i % 20} d{i % 7}' for i in range(400)]"
        subprocess.run([sys.executable, "-c", f"{texts}\n{script}"], cwd=tmp_path, check=True)


def test_functions_have_docstrings_and_need_no_scikit_learn():
    assert "anchor" in latent.fit_topics.__doc__ and "k x d" in latent.results.GaussianMixture.__doc__
    script = "import sys; sys.modules['sklearn'] = None; import latent; latent.cosine_atoms(2, 2); latent.Topics"
    assert "need scikit-learn" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
