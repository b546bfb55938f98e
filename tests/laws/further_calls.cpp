#include <latent/completion.hpp>
#include <latent/dictionary.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/moments.hpp>
#include <latent/nmf.hpp>
#include <latent/noisy_or.hpp>
#include <latent/robust.hpp>
#include <latent/superresolution.hpp>
#include <latent/synthetic.hpp>
#include <latent/tensor.hpp>
#include <latent/topics.hpp>

#include "laws/forms.hpp"

namespace latent {
namespace {

template <class M>
using Scalar = ScalarOf<std::remove_cvref_t<M>>;

/// Three groups, which differ in every column.
Matrix<double> clusters(Index groups = 3, Index columns = 3) {
  return table_of(600, columns, [=](Index i, Index j, Random& random) {
    return random.normal() + (i % 7 % groups == j % 3 ? 7 : 0);
  });
}

Matrix<double> cube() {
  return unfolded(planted_cp({.shape = {8, 8, 8}, .rank = 2, .weight_ratio = 3, .noise = 0.01}).tensor);
}

Matrix<double> word_counts() {
  return planted_topics({.documents = 400, .words = 80, .topics = 3, .anchors_per_topic = 10, .anchor_mass = 0.7})
      .counts;
}

Matrix<double> runs() {
  return table_of(1500, 1, [](Index t, Index, Random& random) { return t / 9 % 2 * 2 + random.below(3); });
}

template <class M>
std::vector<int> as_symbols(const M& x) {
  const Vector<int> symbols = x.col(0).template cast<int>();
  return {symbols.begin(), symbols.end()};
}

/// Of the data itself, so that a start has its units.
template <class M>
double size_of(const M& x) {
  return x.rows() > 2 ? x.bottomRows(x.rows() - 2).template cast<double>().cwiseAbs().maxCoeff() : 1;
}

template <class S>
TopicModel<S> rough_topics() {
  TopicModel<S> model{
      planted_topics({.documents = 1, .words = 80, .topics = 3, .anchors_per_topic = 10, .anchor_mass = 0.7})
          .topics.template cast<S>()};
  for (Index word = 0; word < 80; ++word) model.vocabulary.push_back(std::to_string(word));
  return model;
}

}  // namespace

std::vector<Call> polishes() {
  const auto mixture = [](const auto& x, const Run& run) {
    const double unit = size_of(x) / 10;
    const GaussianMixture<double> start{
        Vector<double>::Ones(3), 5 * unit * Matrix<double>::Identity(3, 3), {3, Matrix<double>{{9 * unit * unit}}}};
    const auto model = polish_gaussian_mixture(x, start, {.run = run});
    return Outcome(model.means, model.report);
  };
  const Hmm chain{Vector<double>{{0.5, 0.5}}, Matrix<double>{{0.7, 0.3}, {0.3, 0.7}},
                  Matrix<double>{{0.3, 0.3, 0.2, 0.1, 0.1}, {0.1, 0.1, 0.2, 0.3, 0.3}}};
  const auto hmm = [=](const auto& x, const Run& run) {
    const Hmm model = polish_hmm(as_symbols(x), chain, {.run = run});
    return Outcome(model.emissions, model.report);
  };
  const auto cp = [start = fit_cp(as_cube(cube()), 2, {.polish = false})](const auto& x, const Run& run) {
    const auto model = polish_cp(as_cube(x), start, {.run = run});
    return Outcome(model.weights, model.report);
  };
  const Matrix<double> spectra = planted_separable({.rows = 200, .noise = 0.01}).data;
  const auto nmf = [start = separable_nmf(spectra, planted_separable().components.rows())](const auto& x,
                                                                                           const Run& run) {
    const auto model = polish_nmf(x, start, {.run = run});
    return Outcome(model.weights.row(0) * model.components, model.report);
  };
  return {{"polish_gaussian_mixture", clusters(), in_any_form(mixture), 1},
          {"polish_hmm", runs(), in_any_form(hmm), {}, {-1}},
          {"polish_cp", cube(), in_any_form(cp), 1, {HUGE_VAL}},
          {"polish_nmf", spectra, in_any_form(nmf)},
          {"polish_topics", word_counts(),
           LATENT_FIT(topics, polish_topics(x, rough_topics<Scalar<decltype(x)>>(), {.run = run}))},
          {"refit_topics", word_counts(),
           LATENT_FIT(topics, refit_topics(rough_topics<Scalar<decltype(x)>>(), x, rough_topics<float>().vocabulary,
                                           {.run = run}))}};
}

std::vector<Call> comparisons() {
  const auto ranks = [](const auto& x, const Run& run) {
    const RankComparison found = compare_ranks(as_cube(x), 2, {.run = run});
    return Outcome(Vector<Index>::Constant(1, found.suggested), found.fits.back().report);
  };
  const auto topics = [](const auto& x, const Run& run) {
    const auto found = compare_topic_counts(x, x, {2, 3}, {.run = run});
    return Outcome(found.back().model.topics, found.back().model.report);
  };
  return {{"compare_gaussian_mixtures", clusters(),
           LATENT_FIT(means.colwise().sum(), compare_gaussian_mixtures(x, {.max_components = 4, .run = run}).model), 1},
          {"compare_hmms",
           runs(),
           LATENT_FIT(emissions, compare_hmms(as_symbols(x), {.max_states = 2, .run = run}).model),
           {},
           {-1}},
          {"compare_ranks", cube(), in_any_form(ranks), 0, {HUGE_VAL}},
          {"compare_topic_counts", word_counts(), in_any_form(topics)}};
}

std::vector<Call> variants() {
  Random random(1);
  const Matrix<double> low_rank = detail::multiply(random.normal_matrix(40, 2), random.normal_matrix(2, 30));
  const Matrix<double> normal = random.normal_matrix(800, 3);
  const auto predictions = [](const auto& model) {
    return Outcome(Eigen::Vector2d(model.predict(0, 2), model.predict(7, 4)), model.report);
  };
  const auto nuclear = [=](const auto& x, const Run& run) {
    return predictions(complete_nuclear(observed_part(x), size_of(x) / 5, {.run = run}));
  };
  const auto one_bit = [=](const auto& x, const Run& run) {
    return predictions(complete_one_bit(observed_part(x), 2, {.run = run}));
  };
  const auto tensor = [](const auto& x, const Run& run) {
    const Index count = x.size() / 2;
    Matrix<Index> indices(count, 3);
    Vector<Scalar<decltype(x)>> values(count);
    for (Index e = 0; e < count; ++e) {
      const Index place = (8 + 37 * e) % x.size();
      indices.row(e) << place / 64, place / 8 % 8, place % 8;
      values[e] = x(place / 8, place % 8);
    }
    const auto model = complete_tensor(SparseTensor<Scalar<decltype(x)>>({8, 8, 8}, indices, values), 2, {.run = run});
    return Outcome(model.weights, model.report);
  };
  const auto sources = [](const auto& x, const Run& run) {
    const PointSources truth{x.template cast<double>(), Vector<std::complex<double>>::LinSpaced(x.rows(), 2, 1)};
    const auto model = fit_point_sources([&](const Matrix<double>& s) { return fourier_transform(truth, s); }, 2,
                                         x.rows(), {.run = run});
    return Outcome(model.locations, model.report);
  };
  const auto image = [](const auto& x, const Run& run) {
    const auto restored = restore_image(x, {.noise = size_of(x) / 50, .side = 4, .atom_count = 16, .run = run});
    return Outcome(restored.image, restored.report);
  };
  const Matrix<double> stripes =
      table_of(16, 16, [](Index i, Index, Random& own) { return i / 4 % 2 + 0.02 * own.normal(); });
  const Matrix<double> structure = table_of(2, 8, [](Index j, Index f, Random&) { return f / 4 == j ? 1 : 0; });
  const auto cases = sample(
      NoisyOr<double>(Vector<double>::Constant(2, 0.2), Vector<double>::Constant(8, 0.02), 0.8 * structure), 3000);
  const Matrix<double> findings = cases.findings;
  const auto from_logs = [=](const auto& x, const Run& run) {
    const auto fit = fit_from_logs(x, findings.topRows(x.rows()), {.run = run});
    return Outcome(fit.network.leaks, fit.report);
  };
  const auto from_findings = [=](const auto& x, const Run& run) {
    const auto fit = fit_noisy_or(x, structure, {.run = run});
    return Outcome(fit.network.priors, fit.report);
  };
  const Matrix<double> with_outliers =
      table_of(800, 3, [&](Index i, Index j, Random&) { return normal(i, j) + (i % 25 == 3 ? 40.0 * (j + 1) : 0); });
  return {{"fit_two_gaussians", clusters(2, 2), LATENT_FIT(means, fit_two_gaussians(x, {.run = run})), 1},
          {"fit_multiview_mixture", clusters(3, 9),
           LATENT_FIT(means.colwise().sum(), fit_multiview_mixture(x, {3, 3, 3}, 3, {.run = run})), 1},
          {"complete_nuclear", low_rank, in_any_form(nuclear), 1},
          {"complete_one_bit", (low_rank + random.normal_matrix(40, 30)).cwiseSign(), in_any_form(one_bit)},
          {"complete_tensor", cube(), in_any_form(tensor), 1},
          {"fit_point_sources", Matrix<double>{{0.25, -0.125}, {-0.25, 0.375}}, in_any_form(sources)},
          {"restore_image", stripes, in_any_form(image), 1, {HUGE_VAL}},
          {"fit_from_logs", cases.causes, in_any_form(from_logs)},
          {"fit_noisy_or", findings, in_any_form(from_findings)},
          {"discover_noisy_or", findings, LATENT_FIT(network.leaks, discover_noisy_or(x, {.run = run}))},
          {"robust_covariance", with_outliers, LATENT_FIT(covariance, robust_covariance(x, 0.1, {.run = run})), 2},
          {"robust_moments", with_outliers, LATENT_FIT(covariance, robust_moments(x, 0.1, {.run = run})), 2},
          {"robust_regression", with_outliers,
           LATENT_FIT(coefficients, robust_regression(x.leftCols(2), x.col(2), 0.1, {.run = run})), 0}};
}

}  // namespace latent
