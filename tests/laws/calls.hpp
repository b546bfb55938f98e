#pragma once

#include <functional>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace latent {

/// The ways in which the laws hand over a matrix.
using Form =
    std::variant<Matrix<double>, Matrix<float>, Eigen::Map<const Matrix<double>>, Eigen::Block<const Eigen::MatrixXd>>;

/// The part of a result that is compared.
struct Outcome {
  template <class Values>
  Outcome(const Values& result, const Report& report) : values(result.template cast<double>()), status(report.status) {}

  Matrix<double> values;
  Status status;
};

struct Call {
  std::string name;
  Matrix<double> data;
  std::function<Outcome(const Form&, const Run&)> run;
  /// Scaling the data by c scales the outcome by c to this power. Counts, symbols and probabilities have no such law.
  std::optional<double> degree = {};
  /// The values that it must refuse. NaN is a missing entry to some, and symbols cannot hold either.
  std::vector<double> refuses = {std::numeric_limits<double>::quiet_NaN(), HUGE_VAL};
  /// No rows to transform, or no causes, is a question with an answer.
  bool takes_no_rows = false;
  bool reports_progress = true;
};

std::vector<Call> polishes();
std::vector<Call> comparisons();
std::vector<Call> variants();

/// Those, and each module's main calls.
const std::vector<Call>& all_calls();

}  // namespace latent
