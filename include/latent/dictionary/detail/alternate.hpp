#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <latent/core/detail/iterate.hpp>
#include <latent/dictionary/detail/coded_batch.hpp>
#include <latent/dictionary/detail/fold_atoms.hpp>
#include <latent/dictionary/detail/replace_atoms.hpp>
#include <latent/dictionary/detail/sparse_encode.hpp>
#include <latent/dictionary/detail/updates.hpp>
#include <latent/dictionary/encode_options.hpp>
#include <latent/dictionary/model.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent::detail {

/// Brings signals near 1, and shortens the few giants that would have all the say in least squares. A signal's
/// direction holds all that it knows about the atoms.
class SignalScale {
 public:
  SignalScale(Matrix<double> sample, double max_error) {
    const Vector<double> lengths = normalize_rows(sample);
    std::vector<double> coded;
    std::copy_if(lengths.begin(), lengths.end(), std::back_inserter(coded),
                 [&](double length) { return length > max_error; });
    unit_ =
        std::max({4 * median_of(coded), quantile_of(coded, 0.9), 16 * max_error, std::numeric_limits<double>::min()});
  }

  [[nodiscard]] double unit() const { return unit_; }

  /// Returns the lengths that the rows had.
  Vector<double> apply(Matrix<double>& x) const {
    Vector<double> lengths = normalize_rows(x);
    for (Index i = 0; i < x.rows(); ++i) x.row(i) *= std::min(1.0, lengths[i] / unit_);
    return lengths;
  }

 private:
  double unit_;
};

/// How fits are compared; less is better.
struct Merit {
  /// Whether the typical user of some atom has more error than rounding explains.
  bool inexact = true;
  /// The residual times the number of nonzeros.
  double cost = 0;

  [[nodiscard]] bool beats(const Merit& other) const {
    return inexact == other.inexact ? cost < 0.99 * other.cost : other.inexact;
  }
};

/// Alternating minimisation: code the signals with the atoms, then fit the atoms to the codes.
class Alternation {
 public:
  /// Signals in memory must be at that scale already.
  Alternation(const Workers& workers, Index sparsity, SignalScale scale, const DictionaryOptions& options)
      : workers_(workers),
        options_(options),
        scale_(scale),
        rule_{sparsity,
              {.coder = options.update == AtomUpdate::neural ? Coder::threshold : Coder::ols,
               .max_error = options.max_error / scale.unit()}} {}

  [[nodiscard]] bool codes_to_sparsity() const { return options_.max_error == 0; }

  /// The result lasts until the next call.
  const CodedBatch& code(const Matrix<double>& x, const Matrix<double>& atoms) {
    batch_.code(workers_, x, atoms, rule_, in_float_);
    const bool was_in_float = std::exchange(in_float_, batch_.median_error() > 1e-3);
    if (was_in_float && batch_.median_error() < 1e-5) batch_.code(workers_, x, atoms, rule_, false);
    return batch_;
  }

  /// Rounds on one batch, until they gain too little. The first stage of them searches: it replaces atoms and, from a
  /// cold start, refuses small coefficients, with which spare places in the codes would cover up errors in the atoms.
  Merit settle(const Matrix<double>& x, Matrix<double>& atoms, DictionaryReport& report, bool searches = true) {
    std::vector<double> best_costs;
    bool replacing = searches && options_.replace_atoms;
    if (searches && options_.atoms.size() == 0)
      rule_.least_share = 0.4 / std::sqrt(static_cast<double>(rule_.sparsity));
    Index last_replacement = -patience;
    std::vector<Fold> folds;
    const auto is_settled = [&] {
      code(x, atoms);
      report.residuals.push_back(batch_.residual());
      best_costs.push_back(best_costs.empty() ? batch_.cost() : std::min(batch_.cost(), best_costs.back()));
      folds = replacing ? plan_folds(workers_, batch_) : std::vector<Fold>();
      if (workers_.team().agreed(is_exact() && folds.empty())) return true;
      if (workers_.team().agreed(has_stalled(best_costs))) {
        if (rule_.least_share == 0 && (!replacing || report.iterations > last_replacement + patience)) return true;
        rule_.least_share = 0;
        replacing = false;
        best_costs.clear();
      }

      return false;
    };
    const auto round = [&] {
      const std::vector<Split> splits = replacing ? plan_splits(workers_, batch_, atoms) : std::vector<Split>();
      update_atoms(workers_, options_.update, batch_, atoms);
      apply_folds(folds, atoms);
      apply_splits(splits, atoms);
      report.replacements += std::ssize(splits) + std::ssize(folds);
      if (!splits.empty() || !folds.empty()) last_replacement = report.iterations - 1;
      return is_settled();
    };
    if (!is_settled()) iterate(workers_, {"alternation", options_.max_iterations}, report, round);
    rule_.least_share = 0;
    return {!is_exact(), batch_.residual() < 1e-10
                             ? 0
                             : batch_.residual() * static_cast<double>(batch_.codes().stored({0, x.rows()}).size)};
  }

  /// One update from all the signals. The `sample` sets the scale of their weights, so that the update is a plain sum
  /// over them, however they are cut into batches or shared. K-SVD has no such form, and MOD stands in for it.
  void pass_over(const DenseReader& signals, const Matrix<double>& sample, Matrix<double>& atoms) {
    const bool is_neural = options_.update == AtomUpdate::neural;
    const Vector<double> typical_errors = code(sample, atoms).typical_errors;
    const double stride = mod_stride(batch_);
    UpdateSums all{Matrix<double>::Zero(atoms.rows(), is_neural ? 1 : atoms.rows()),
                   Matrix<double>::Zero(atoms.rows(), atoms.cols())};
    signals.for_each_batch(sample.rows(), [&](Matrix<double>& x) {
      scale_.apply(x);
      batch_.code(workers_, x, atoms, rule_, in_float_, typical_errors);
      const UpdateSums some = is_neural ? neural_sums(workers_, batch_) : mod_sums(workers_, batch_);
      all.normal += some.normal;
      all.pull += some.pull;
    });
    signals.team().sum(all.normal);
    signals.team().sum(all.pull);
    is_neural ? update_by_neural_rule(all, atoms) : update_by_mod(all, stride, atoms);
    normalize_rows(atoms);
  }

 private:
  static constexpr Index patience = 4;

  [[nodiscard]] bool is_exact() const { return batch_.typical_errors.maxCoeff() <= 1e-13; }

  [[nodiscard]] bool has_stalled(const std::vector<double>& best_costs) const {
    return std::ssize(best_costs) > patience &&
           best_costs.back() >= (1 - patience * options_.tolerance) * best_costs.rbegin()[patience];
  }

  const Workers& workers_;
  const DictionaryOptions& options_;
  SignalScale scale_;
  CodingRule rule_;
  CodedBatch batch_;
  bool in_float_ = true;
};

}  // namespace latent::detail
