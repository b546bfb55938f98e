#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/errors.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/views.hpp>
#include <string>
#include <vector>

namespace latent {

/// Independent binary causes, and findings with
/// P(finding i is absent | causes) = (1 - leaks[i]) x the product over active causes j of (1 - weights(j, i)).
template <Real S>
struct NoisyOr {
  NoisyOr() = default;

  template <DenseInput Priors, DenseInput Leaks, MatrixInput Weights>
  NoisyOr(const Priors& cause_priors, const Leaks& finding_leaks, const Weights& edge_weights)
      : priors(as_vector("priors", cause_priors)), leaks(as_vector("leaks", finding_leaks)) {
    if constexpr (SparseInput<Weights>) {
      weights = edge_weights.template cast<S>();
    } else {
      weights = edge_weights.matrix().template cast<S>().sparseView(0, 0);
    }
    weights.makeCompressed();
    check();
  }

  [[nodiscard]] Index causes() const { return priors.size(); }
  [[nodiscard]] Index findings() const { return leaks.size(); }

  /// A cause's findings and their weights.
  [[nodiscard]] Entries<S, int> edges(Index cause) const {
    const int first = weights.outerIndexPtr()[cause];
    const Index size =
        weights.isCompressed() ? weights.outerIndexPtr()[cause + 1] - first : weights.innerNonZeroPtr()[cause];
    return {weights.innerIndexPtr() + first, weights.valuePtr() + first, size};
  }

  /// Every call runs this, since the members are open to change.
  void check() const {
    require(weights.rows() == causes() && weights.cols() == findings(), "weights is ", weights.rows(), " x ",
            weights.cols(), ", but must be causes x findings: ", causes(), " x ", findings());
    const auto check_probability = [](S value, const auto&... name) {
      if (!(0 <= value && value <= 1)) reject(name..., " is ", value, ", but must be between 0 and 1");
    };
    for (Index i = 0; i < findings(); ++i) check_probability(leaks[i], "leaks[", i, "]");
    for (Index j = 0; j < causes(); ++j) {
      check_probability(priors[j], "priors[", j, "]");
      const auto [children, values, size] = edges(j);
      for (Index e = 0; e < size; ++e) check_probability(values[e], "weights(", j, ", ", children[e], ")");
    }
  }

  Vector<S> priors;
  Vector<S> leaks;
  /// Causes x findings.
  SparseMatrix<S> weights;
  LATENT_FIELDS(priors, leaks, weights);

 private:
  template <DenseInput Values>
  static Vector<S> as_vector(const char* name, const Values& values) {
    const Matrix<S> all = values.matrix().template cast<S>();
    require(all.rows() <= 1 || all.cols() <= 1, name, " is ", all.rows(), " x ", all.cols(), ", but must be a vector");
    return Vector<S>::Map(all.data(), all.size());
  }
};

/// What is known of one case. Whatever is in no list is unknown. An index may repeat within a list.
struct Evidence {
  /// Findings that are present, and absent.
  std::vector<Index> positive = {};
  std::vector<Index> negative = {};
  /// Causes that are known to be active, and ruled out.
  std::vector<Index> on = {};
  std::vector<Index> off = {};
  LATENT_FIELDS(positive, negative, on, off);
};

/// Evidence that contradicts itself or the network. It says where, so that a program can give a name for the index.
class ImpossibleEvidence : public InvalidInput {
 public:
  ImpossibleEvidence(bool of_cause, Index where, const std::string& why)
      : InvalidInput(concat(of_cause ? "cause " : "finding ", where, ' ', why)), is_cause(of_cause), index(where) {}

  bool is_cause;
  Index index;
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
