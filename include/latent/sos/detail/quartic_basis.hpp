#pragma once

#include <algorithm>
#include <array>
#include <latent/core/detail/checks.hpp>
#include <map>
#include <numbers>
#include <utility>
#include <vector>

namespace latent::detail {

inline constexpr Index most_sos_dimensions = 24;

/// The monomials x_i x_j, with i <= j, scaled so that their vector phi(x) has length |x|^2. A quartic form is then
/// phi' A phi for many symmetric A, and a moment matrix E[phi phi'] has only one number for each monomial of degree 4.
class QuarticBasis {
 public:
  explicit QuarticBasis(Index d) : dimension_(d) {
    check_between("the dimension", d, 1, most_sos_dimensions, "the limit of sums of squares");
    for (Index i = 0; i < d; ++i) {
      for (Index j = i; j < d; ++j) pairs_.emplace_back(i, j);
    }
    std::map<std::array<Index, 4>, Index> numbers;
    monomials_.resize(size(), size());
    scales_.resize(size(), size());
    for (Index e = 0; e < scales_.size(); ++e) {
      std::array<Index, 4> monomial = indices(e);
      scales_(e) = scale(e / size()) * scale(e % size());
      std::sort(monomial.begin(), monomial.end());
      monomials_(e) = numbers.emplace(monomial, std::ssize(numbers)).first->second;
    }
    norms_.setZero(std::ssize(numbers));
    for (Index e = 0; e < scales_.size(); ++e) norms_[monomials_(e)] += scales_(e) * scales_(e);
  }

  [[nodiscard]] Index size() const { return std::ssize(pairs_); }

  /// phi of each row.
  [[nodiscard]] Matrix<double> lift(const Matrix<double>& x) const {
    Matrix<double> lifted(x.rows(), size());
    for (Index r = 0; r < x.rows(); ++r) {
      for (Index p = 0; p < size(); ++p) lifted(r, p) = scale(p) * x(r, pairs_[p].first) * x(r, pairs_[p].second);
    }
    return lifted;
  }

  /// The matrix whose entries a function of four indices gives.
  template <class Entry>
  [[nodiscard]] Matrix<double> flatten(const Entry& entry) const {
    Matrix<double> a(size(), size());
    for (Index e = 0; e < a.size(); ++e) a(e) = scales_(e) * entry(indices(e));
    return a;
  }

  /// The nearest matrix with one number for each monomial. What it takes away is 0 as a form.
  [[nodiscard]] Matrix<double> consistent(Matrix<double> a) const {
    Vector<double> sums = Vector<double>::Zero(norms_.size());
    for (Index e = 0; e < a.size(); ++e) sums[monomials_(e)] += scales_(e) * a(e);
    for (Index e = 0; e < a.size(); ++e) a(e) = scales_(e) * sums[monomials_(e)] / norms_[monomials_(e)];
    return a;
  }

  /// The moment matrix of the uniform distribution on the sphere. Its least eigenvalue is at least `uniform_floor`.
  [[nodiscard]] Matrix<double> uniform() const {
    return flatten([&](const std::array<Index, 4>& t) {
      return uniform_floor() / 2 *
             (int{t[0] == t[1] && t[2] == t[3]} + int{t[0] == t[2] && t[1] == t[3]} +
              int{t[0] == t[3] && t[1] == t[2]});
    });
  }
  [[nodiscard]] double uniform_floor() const { return 2 / static_cast<double>(dimension_ * (dimension_ + 2)); }

  /// E[x x'] under a moment matrix, on the sphere.
  [[nodiscard]] Matrix<double> second_moment(const Matrix<double>& moments) const {
    Matrix<double> second = Matrix<double>::Zero(dimension_, dimension_);
    for (Index e = 0; e < moments.size(); ++e) {
      const auto [i, j, k, l] = indices(e);
      if (k == l) second(j, i) = second(i, j) += moments(e) / scales_(e);
    }
    return second;
  }

 private:
  [[nodiscard]] double scale(Index p) const { return pairs_[p].first == pairs_[p].second ? 1 : std::numbers::sqrt2; }

  [[nodiscard]] std::array<Index, 4> indices(Index entry) const {
    const auto [i, j] = pairs_[entry / size()];
    const auto [k, l] = pairs_[entry % size()];
    return {i, j, k, l};
  }

  Index dimension_;
  std::vector<std::pair<Index, Index>> pairs_;
  /// For each entry of a matrix, its monomial and the factor before it; for each monomial, the sum of those squared.
  Matrix<Index> monomials_;
  Matrix<double> scales_;
  Vector<double> norms_;
};

}  // namespace latent::detail
