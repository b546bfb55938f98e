#include <latent/communities.hpp>
#include <latent/completion.hpp>
#include <latent/core/random.hpp>
#include <latent/dictionary.hpp>
#include <latent/embeddings.hpp>
#include <latent/layered.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/moments.hpp>
#include <latent/nmf.hpp>
#include <latent/noisy_or.hpp>
#include <latent/probability.hpp>
#include <latent/robust.hpp>
#include <latent/superresolution.hpp>
#include <latent/synthetic.hpp>
#include <latent/tensor.hpp>
#include <latent/topics.hpp>
#include <latent/trees.hpp>

#include "laws/forms.hpp"

namespace latent {
namespace {

std::vector<Call> factorisations() {
  const auto cube = [](bool symmetric, double cosine) {
    return unfolded(
        planted_cp(
            {.shape = {8, 8, 8}, .rank = 3, .symmetric = symmetric, .cosine = cosine, .weight_ratio = 3, .noise = 0.01})
            .tensor);
  };
  Random random(1);
  const Matrix<double> low_rank =
      detail::multiply(random.normal_matrix(40, 2), random.normal_matrix(2, 30)) + 0.01 * random.normal_matrix(40, 30);
  const auto completed = [](const auto& x, const Run& run) {
    const auto model = complete_matrix(observed_part(x), 2, {.run = run});
    return Outcome(Eigen::Vector2d(model.predict(0, 2), model.predict(7, 4)), model.report);
  };
  return {
      {"separable_nmf", planted_separable().data,
       LATENT_FIT(components.colwise().sum(), separable_nmf(x, planted_separable().components.rows(), {.run = run})),
       1},
      {"fit_cp", cube(false, 0.3), LATENT_FIT(weights, fit_cp(as_cube(x), 3, {.run = run})), 1, {HUGE_VAL}},
      {"fit_symmetric_cp", cube(true, 0.3), LATENT_FIT(weights, fit_symmetric_cp(as_cube(x), 3, {.run = run})), 1},
      {"tensor_power", cube(true, 0), LATENT_FIT(weights, tensor_power(as_cube(x), 3, {.run = run})), 1},
      {"complete_matrix", low_rank, in_any_form(completed), 1}};
}

std::vector<Call> models_of_rows() {
  const Matrix<double> clusters =
      table_of(900, 4, [](Index i, Index j, Random& random) { return random.normal() + (i % 7 % 3 == j ? 7 : 0); });
  const Matrix<double> signals = planted_dictionary({.rows = 4000, .dimension = 32, .atoms = 48, .sparsity = 3}).data;
  const auto dictionary = [](const auto& x, const Run& run) {
    const auto model = fit_dictionary(x, 48, 3, {.run = run});
    return Outcome(model.atoms.cwiseAbs().colwise().sum(), model.report);
  };
  const auto codes = [](const auto& x, const Run& run) {
    return Outcome(sparse_encode(x, Random(2).normal_matrix(40, 32), 3, {.run = run}).toDense(), {});
  };
  const Matrix<double> tones = table_of(100, 1, [](Index t, Index, Random& random) {
    return std::exp(-0.01 * static_cast<double>(t)) + 0.01 * random.normal();
  });
  return {{"fit_gaussian_mixture", clusters,
           LATENT_FIT(means.colwise().sum(), fit_gaussian_mixture(x, 3, {.run = run})), 1},
          {"fit_ica", planted_sources({.rows = 3000}).data, LATENT_FIT(components, fit_ica(x, 4, {.run = run})), 0},
          {"fit_dictionary", signals, in_any_form(dictionary), 0},
          {.name = "sparse_encode",
           .data = signals.topRows(300),
           .run = in_any_form(codes),
           .degree = 1,
           .takes_no_rows = true,
           .reports_progress = false},
          {"robust_mean", planted_outliers({.rows = 600, .dimension = 30}).data,
           LATENT_FIT(mean, robust_mean(x, 0.1, {.run = run})), 1},
          {"fit_sinusoids", tones, LATENT_FIT(dampings, fit_sinusoids(x, 1, {.run = run})), 0}};
}

std::vector<Call> models_of_counts() {
  const Matrix<double> counts =
      planted_topics({.documents = 400, .words = 80, .topics = 3, .anchors_per_topic = 10, .anchor_mass = 0.7}).counts;
  const Matrix<double> pairs = detail::multiply(counts.transpose(), counts);
  const Matrix<double> graph = planted_graph({.nodes = 120, .within = 0.5, .between = 0.05}).adjacency;
  const auto proportions = [](const auto& x, const Run& run) {
    return Outcome(
        infer_proportions(TopicModel<double>{planted_topics({.documents = 1, .words = 80, .topics = 3}).topics}, x,
                          {.run = run}),
        {});
  };
  const auto communities = [](const auto& x, const Run& run) {
    const Communities found = fit_communities(x, 2, {.run = run});
    return Outcome(Vector<Index>::Map(found.labels.data(), x.rows()).array() == found.labels[0], found.report);
  };
  return {
      {"fit_topics", counts, LATENT_FIT(topics, fit_topics(x, 3, {.run = run}))},
      {"fit_moment_topics", counts, LATENT_FIT(topics, fit_moment_topics(x, 3, {.run = run}))},
      {.name = "infer_proportions",
       .data = counts,
       .run = in_any_form(proportions),
       .takes_no_rows = true,
       .reports_progress = false},
      {"fit_probability_matrix", pairs, LATENT_FIT(left.cwiseAbs(), fit_probability_matrix(x, 3, {.run = run}))},
      {"fit_word_vectors", pairs, LATENT_FIT(vectors, fit_word_vectors(x, 2, {.run = run}))},
      {"fit_communities", graph, in_any_form(communities), 0},
      {"fit_memberships", graph, LATENT_FIT(memberships.rowwise().maxCoeff(), fit_memberships(x, 2, {.run = run})), 0}};
}

std::vector<Call> models_of_symbols() {
  const Matrix<double> weights = table_of(8, 6, [](Index, Index, Random& random) { return random.below(4) / 4.0; });
  const Matrix<double> runs =
      table_of(3000, 1, [](Index t, Index, Random& random) { return t / 9 % 2 * 2 + random.below(3); });
  const Matrix<double> sites = table_of(1500, 4, [](Index i, Index j, Random& random) {
    return random.below(6) == 0 ? random.below(2) : i % 5 == 0 && j < 2 ? i / 5 % 3 % 2 : i % 2;
  });
  const Matrix<double> cases =
      table_of(640, 12, [](Index i, Index j, Random&) { return i % (5 + j / 6 * 2) == 0 ? 1 : 0; });
  const auto hmm = [](const auto& x, const Run& run) {
    const Vector<int> symbols = x.col(0).template cast<int>();
    const Hmm model = fit_hmm(std::vector<int>(symbols.begin(), symbols.end()), 2, {.run = run});
    return Outcome(model.emissions, model.report);
  };
  const Evidence evidence{.positive = {0, 2, 3}, .negative = {1}};
  const auto gibbs = [=](const auto& x, const Run& run) {
    const auto posterior = gibbs_posterior(as_network(x), evidence, {.run = run});
    return Outcome(posterior.marginals, posterior.report);
  };
  const auto exact = [=](const auto& x, const Run& run) {
    const auto posterior = exact_posterior(as_network(x), evidence, {.run = run});
    return Outcome(posterior.marginals, posterior.report);
  };
  return {{.name = "gibbs_posterior", .data = weights, .run = in_any_form(gibbs), .takes_no_rows = true},
          {.name = "exact_posterior",
           .data = weights,
           .run = in_any_form(exact),
           .takes_no_rows = true,
           .reports_progress = false},
          {"fit_hmm", runs, in_any_form(hmm), {}, {-1}},
          {"fit_latent_tree", sites, LATENT_FIT(transitions[0], fit_latent_tree(x, {.run = run}))},
          {"fit_layered_net", cases, LATENT_FIT(rates, fit_layered_net(x, 1, {.run = run}))}};
}

}  // namespace

const std::vector<Call>& all_calls() {
  static const std::vector<Call> calls = [] {
    std::vector<Call> all;
    for (const auto& some : {factorisations(), models_of_rows(), models_of_counts(), models_of_symbols(), polishes(),
                             comparisons(), variants()})
      all.insert(all.end(), some.begin(), some.end());
    return all;
  }();
  return calls;
}

}  // namespace latent
