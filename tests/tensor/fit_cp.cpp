#include <latent/linalg/detail/khatri_rao.hpp>

#include "tensor/fixtures.hpp"

namespace latent {
namespace {

TEST_CASE("Tensors without noise are decomposed exactly, by the start that their shape allows") {
  struct Case {
    Shape shape;
    Index rank;
    CpStart start;
  };
  std::int64_t seed = 0;
  for (const auto& [shape, rank, start] : std::vector<Case>{{{6, 7, 8}, 4, CpStart::jennrich},
                                                            {{9, 2, 8}, 6, CpStart::jennrich},
                                                            {{150, 4, 5}, 3, CpStart::jennrich},
                                                            {{3, 3, 2, 3, 3}, 6, CpStart::jennrich},
                                                            {{4, 12, 5}, 7, CpStart::subspace_power},
                                                            {{4, 4, 4, 4}, 6, CpStart::subspace_power},
                                                            {{5, 5, 5}, 6, CpStart::random}}) {
    CAPTURE(shape, rank);
    const auto planted = planted_cp({.shape = shape, .rank = rank, .weight_ratio = 3, .seed = ++seed});
    const auto model = fit_cp(planted.tensor, rank);
    CHECK(model.report.status == Status::converged);
    CHECK(model.report.start == start);
    CHECK(worst_distance(planted, model) < 1e-8);
    CHECK(max_difference(model.weights, planted.weights) < 1e-8);
    CHECK(residual_of(planted.tensor, model) < 1e-9);
    CHECK(model.report.residual < 1e-9);
  }
}

TEST_CASE("Every kind of input gives the same components, in any units") {
  const auto planted = planted_cp({.shape = {7, 4, 3, 6}, .rank = 3, .weight_ratio = 2, .noise = 0.05});
  const auto reference = fit_cp(planted.tensor, 3);
  CHECK(std::abs(reference.report.residual - residual_of(planted.tensor, reference)) < 1e-12);
  const auto check = [&](const auto& model, double unit) {
    CHECK(model.report.status == Status::converged);
    for (Index mode = 0; mode < 4; ++mode) CHECK(max_difference(model.factors[mode], reference.factors[mode]) < 1e-4);
    CHECK(max_difference(model.weights, unit * reference.weights) < 1e-4 * unit);
  };
  check(fit_cp(first_fastest_copy(planted.tensor).view().reversed(), 3), 1);
  check(fit_cp(sparse_copy(planted.tensor), 3), 1);
  for (const double unit : {1e-6, 1e6}) {
    const Tensor<double> scaled(planted.tensor.shape(), unit * planted.tensor.values());
    check(fit_cp(scaled, 3), unit);
    check(fit_cp(Tensor<float>::copy_of(scaled.view()), 3), unit);
    if (unit > 1) check(fit_cp(Tensor<int>::copy_of(scaled.view()), 3), unit);
  }
}

TEST_CASE("Jennrich's algorithm alone is exact without noise, and survives complex eigenvalues") {
  const auto planted = planted_cp({.shape = {8, 3, 9}, .rank = 6, .weight_ratio = 10});
  CHECK(worst_distance(planted, jennrich(planted.tensor, 6)) < 1e-8);
  CHECK_REJECTS("k is 9, but must be between 1 and 8", jennrich(planted.tensor, 9));

  // Every pencil of the slices I and a quarter turn has complex eigenvalues: the real rank is 3.
  const Tensor<double> turn({2, 2, 2}, Vector<double>{{1, 0, 0, 1, 0, -1, 1, 0}});
  const auto model = jennrich(turn, 2);
  CHECK(std::abs(model.report.residual - residual_of(turn, model)) < 1e-12);
  CHECK(model.report.residual < 0.75);
  CHECK(fit_cp(turn, 3).report.residual < 1e-8);
}

TEST_CASE("A nonnegative fit recovers nonnegative factors, and stays so on data that is not") {
  auto planted = planted_cp({.shape = {8, 7, 6}, .rank = 3, .nonnegative = true});
  CHECK(worst_distance(planted, fit_cp(planted.tensor, 3, {.nonnegative = true})) < 1e-8);
  planted = planted_cp({.shape = {6, 5, 4}, .rank = 2, .seed = 3});
  const auto model = fit_cp(planted.tensor, 2, {.nonnegative = true});
  CHECK(model.report.residual < 0.95);
  for (Index mode = 0; mode < 3; ++mode) {
    // At a constrained minimum the gradient is nonnegative, and zero wherever the factor is positive.
    const Tensor<double> error(planted.tensor.shape(), reconstruct(model).values() - planted.tensor.values());
    const Matrix<double> gradient = mttkrp(error, model.factors, mode);
    CHECK(model.factors[mode].minCoeff() >= 0);
    CHECK(gradient.minCoeff() > -1e-3);
    CHECK(gradient.cwiseProduct(model.factors[mode]).norm() < 1e-3);
  }
}

TEST_CASE("Missing entries are ignored, whether marked by NaN or by a mask") {
  for (const bool nonnegative : {false, true}) {
    const auto planted = planted_cp({.shape = {8, 7, 6}, .rank = 2, .nonnegative = nonnegative, .seed = 1});
    Tensor<double> holed = planted.tensor;
    Tensor<double> spoiled = planted.tensor;
    Tensor<bool> observed(holed.shape());
    Random random(5);
    for (Index e = 0; e < holed.size(); ++e) {
      observed.data()[e] = random.uniform() < 0.7;
      if (!observed.data()[e]) holed.data()[e] = not_a_number, spoiled.data()[e] = 1e9;
    }
    const auto model = fit_cp(holed, 2, {.nonnegative = nonnegative, .missing = {.nan = true}});
    CHECK(model.report.status == Status::converged);
    CHECK(worst_distance(planted, model) < 1e-8);
    CHECK(model.report.residual < 1e-9);
    CHECK(fit_cp(spoiled, 2, {.nonnegative = nonnegative, .missing = {.observed = observed.view()}}).weights ==
          model.weights);
    CHECK(max_difference(infer_scores(model, holed, {.missing = {.nan = true}}), model.factors[0]) < 1e-8);
    CHECK(core_consistency(holed, model, {.nan = true}) > 99.99);
    CHECK_REJECTS("is nan, but entries must be finite unless they are declared missing", fit_cp(holed, 2));

    holed.values().head(42).setConstant(not_a_number);
    const auto without_slice = fit_cp(holed, 2, {.nonnegative = nonnegative, .missing = {.nan = true}});
    CHECK(reports(without_slice.report, "slice 0 of mode 0 has only 0 observed entries"));
    CHECK(without_slice.factors[0].row(0).isZero(0));
    CHECK(without_slice.report.residual < 1e-9);
    if (!nonnegative) CHECK(compare_ranks(holed, 3, {.missing = {.nan = true}}).suggested == 2);
  }
}

TEST_CASE("New samples get the scores that they were made with") {
  const auto planted = planted_cp({.shape = {6, 7, 5}, .rank = 3, .weight_ratio = 4});
  const CpModel<double> model{planted.weights, planted.factors};
  CpModel<double> fresh = model;
  fresh.factors[1] = Random(2).normal_matrix(2, 3);
  const Tensor<double> samples = reconstruct(fresh);
  CHECK(max_difference(infer_scores(model, samples, {.mode = 1}), fresh.factors[1]) < 1e-12);
  CHECK(max_difference(infer_scores(model, sparse_copy(samples), {.mode = 1}), fresh.factors[1]) < 1e-12);
  CHECK(fresh.factors[1].minCoeff() < 0);
  CHECK(infer_scores(model, samples, {.mode = 1, .nonnegative = true}).minCoeff() == 0);
  CHECK_REJECTS("factors[1] is 7 x 3, but must be 2 x 3", infer_scores(model, samples));
}

TEST_CASE("A warm start is polished to the new tensor's components") {
  const auto planted = planted_cp({.shape = {6, 7, 5}, .rank = 3});
  const auto noisy = planted_cp({.shape = {6, 7, 5}, .rank = 3, .noise = 0.2});
  const auto start = fit_cp(noisy.tensor, 3, {.polish = false});
  CHECK(worst_distance(planted, start) > 0.01);
  CHECK(worst_distance(planted, polish_cp(planted.tensor, start)) < 1e-8);
  CHECK(reports(polish_cp(planted.tensor, start, {.max_iterations = 2}).report, "max_iterations",
                Status::iteration_limit));
}

TEST_CASE("A dimension of 1 and a zero slice are no trouble") {
  const auto flat = planted_cp({.shape = {6, 1, 5, 4}, .rank = 3});
  CHECK(worst_distance(flat, fit_cp(flat.tensor, 3)) < 1e-8);
  for (const Shape& shape : {Shape{1, 6, 5}, Shape{6, 5, 1}, Shape{6, 5}}) {
    // A matrix gets its singular values.
    const auto planted = planted_cp({.shape = shape, .rank = 5});
    const Matrix<double> x = Matrix<double>::Map(planted.tensor.data(), 6, 5);
    const auto model = fit_cp(planted.tensor, 2);
    CHECK(model.report.status == Status::converged);
    CHECK(max_difference(model.weights.cwiseAbs2(), symmetric_eigen(x.transpose().lazyProduct(x)).values.head(2)) <
          1e-10);
  }
  CHECK(fit_cp(Tensor<double>({1, 1, 1}, Vector<double>{{-2}}), 1).factors[0](0, 0) == -1);

  auto planted = planted_cp({.shape = {6, 5, 4}, .rank = 3});
  planted.factors[1].row(2).setZero();
  const Tensor<double> t = reconstruct(CpModel<double>{planted.weights, planted.factors});
  for (const auto& model : {fit_cp(t, 3), fit_cp(sparse_copy(t), 3)}) {
    CHECK(model.report.status == Status::converged);
    CHECK(worst_distance(planted, model) < 1e-8);
  }
}

TEST_CASE("A zero tensor and too high a rank give finite models that say so") {
  const Tensor<double> zero({4, 3, 5});
  for (const auto& model : {fit_cp(zero, 2), fit_cp(sparse_copy(zero), 2), jennrich(zero, 2)}) {
    CHECK(reports(model.report, "T is zero"));
    CHECK(reconstruct(model).values().isZero(0));
  }
  const auto exact = planted_cp({.shape = {6, 6, 6}, .rank = 2});
  const auto model = fit_cp(exact.tensor, 4);
  CHECK(reports(model.report, "rank 4 is too high: component 2 adds no more"));
  CHECK(worst_distance(exact, model) < 1e-8);
  CHECK(model.weights.tail(2).isZero(0));

  const auto noisy = planted_cp({.shape = {7, 7, 7}, .rank = 2, .noise = 0.01});
  CHECK(fit_cp(noisy.tensor, 3).report.status == Status::assumption_violated);
  const auto small = planted_cp({.shape = {2, 3, 2}, .rank = 9});
  const auto absurd = fit_cp(small.tensor, 20);
  CHECK(reports(absurd.report, "rank 20 is too high"));
  CHECK(residual_of(small.tensor, absurd) < 1e-6);
}

TEST_CASE("Components that diverge, or are not unique, are reported") {
  // a a b + a b a + b a a has rank 3, and is a limit of tensors of rank 2.
  const Tensor<double> w({2, 2, 2}, Vector<double>{{0, 1, 1, 0, 1, 0, 0, -0.01}});
  const auto model = fit_cp(w, 2, {.max_iterations = 200});
  CHECK(reports(model.report, "diverging"));
  CHECK(model.report.diverging == std::vector<Index>{0, 1});

  // The span of the slices holds a whole curve of matrices of rank one.
  CHECK(reports(fit_cp(planted_cp({.shape = {12, 2, 2}, .rank = 3}).tensor, 3).report, "unique only up to rank 2"));
  CHECK(fit_cp(planted_cp({.shape = {12, 2, 2}, .rank = 2}).tensor, 2).report.status == Status::converged);

  auto planted = planted_cp({.shape = {6, 5, 4}, .rank = 3});
  planted.factors[2].col(1) = planted.factors[2].col(0);
  CHECK(reports(fit_cp(reconstruct(CpModel<double>{planted.weights, planted.factors}), 3).report, "not unique"));
}

TEST_CASE("The rank helper finds the planted rank") {
  const auto planted = planted_cp({.shape = {7, 6, 8}, .rank = 2, .noise = 0.05});
  const RankComparison comparison = compare_ranks(planted.tensor, 3);
  CHECK(comparison.suggested == 2);
  CHECK(comparison.fits[1].core_consistency > 99);
  CHECK(comparison.fits[0].report.residual > 5 * comparison.fits[1].report.residual);

  // With orthonormal factors, an entry of 1/2 off the core's diagonal costs 100 (1/4) / k.
  Tensor<double> t({2, 2, 2}, Vector<double>{{1, 0, 0.5, 0, 0, 0, 0, 1}});
  const CpModel<double> axes{Vector<double>::Ones(2), detail::Factors(3, Matrix<double>::Identity(2, 2))};
  CHECK(std::abs(core_consistency(t, axes).value_or(0) - 87.5) < 1e-10);
}

TEST_CASE("A CP fit can be cancelled at any step") {
  const auto planted = planted_cp({.shape = {5, 5, 5}, .rank = 3, .noise = 0.3});
  for (const int allowed : {0, 3, 12}) {
    int calls = 0;
    const auto model =
        fit_cp(planted.tensor, 4, {.run = {.progress = [&](const Progress&) { return calls++ < allowed; }}});
    CHECK(model.report.status == Status::cancelled);
    CHECK(calls == allowed + 1);
    CHECK(std::abs(model.report.residual - residual_of(planted.tensor, model)) < 1e-9);
  }
}

TEST_CASE("fit_cp refuses bad arguments") {
  Tensor<double> t = planted_cp({.shape = {3, 4, 2}, .rank = 1}).tensor;
  CHECK_REJECTS("k is 0", fit_cp(t, 0));
  CHECK_REJECTS("k is 5000", fit_cp(t, 5000));
  CHECK_REJECTS("T has order 1", fit_cp(Tensor<double>({4}), 1));
  CHECK_REJECTS("T is 4 x 0 x 2, but must not be empty", fit_cp(Tensor<double>({4, 0, 2}), 1));
  CHECK_REJECTS("tolerance is -1", fit_cp(t, 1, {.tolerance = -1}));
  CHECK_REJECTS("change its units", fit_cp(Tensor<double>(t.shape(), 1e-200 * t.values()), 1));
  CHECK_REJECTS("the mask is 3 x 4,", fit_cp(t, 1, {.missing = {.observed = Tensor<bool>({3, 4}).view()}}));
  CHECK_REJECTS("every entry of T is missing", fit_cp(t, 1, {.missing = {.observed = Tensor<bool>(t.shape()).view()}}));
  CHECK_REJECTS("T is sparse", fit_cp(sparse_copy(t), 1, {.missing = {.nan = true}}));
  t(2, 1, 0) = std::numeric_limits<double>::infinity();
  CHECK_REJECTS("T(2, 1, 0) is inf", fit_cp(t, 1, {.missing = {.nan = true}}));
  CHECK_REJECTS("T(2, 1, 0) is inf", fit_cp(first_fastest_copy(t).view().reversed(), 1));
}

}  // namespace
}  // namespace latent
