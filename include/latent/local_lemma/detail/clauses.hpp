#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <latent/core/cnf.hpp>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/row_lists.hpp>
#include <span>
#include <vector>

namespace latent::detail {

/// A checked formula, without repeated literals or clauses that always hold. A literal is 2 v + b, for the value b of
/// variable v (from 0) that makes it true.
class Clauses {
 public:
  explicit Clauses(const Cnf& formula) : variables_(formula.variables) {
    check_between("the number of variables", variables_, 0, (Index{1} << 30) - 1, "2^30");
    std::vector<int> clause;
    for (Index c = 0; c < std::ssize(formula.clauses); ++c, clause.clear()) {
      require(!formula.clauses[c].empty(), "clause ", c, " is empty, so nothing satisfies the formula");
      for (const Index literal : formula.clauses[c]) {
        require(literal != 0 && std::abs(literal) <= variables_, "clause ", c, " holds ", literal,
                ", but a literal must be a variable from 1 to ", variables_, " or its negative");
        clause.push_back(static_cast<int>(2 * (std::abs(literal) - 1) + Index{literal > 0}));
      }
      std::sort(clause.begin(), clause.end());
      clause.erase(std::unique(clause.begin(), clause.end()), clause.end());
      if (std::adjacent_find(clause.begin(), clause.end(), [](int a, int b) { return a / 2 == b / 2; }) != clause.end())
        continue;
      for (const int literal : clause) literals_.add(literal);
      literals_.end_row();
    }
    users_ = literals_.transposed(2 * variables_);
  }

  [[nodiscard]] Index variables() const { return variables_; }
  [[nodiscard]] Index size() const { return literals_.rows(); }
  [[nodiscard]] std::span<const int> literals(Index clause) const { return literals_.row(clause); }
  [[nodiscard]] std::span<const int> users(Index literal) const { return users_.row(literal); }

  static int negation(int literal) { return literal + 1 - 2 * (literal % 2); }

 private:
  Index variables_;
  RowLists literals_;
  RowLists users_;
};

}  // namespace latent::detail
