#include <cmath>
#include <latent/core.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/products.hpp>
#include <vector>

#include "support/testing.hpp"

namespace latent {
namespace {

/// Runs a check under each instruction set that this processor has.
template <class Check>
void under_each_set(const Check& check) {
  const InstructionSet before = instruction_set();
  for (const InstructionSet set : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    limit_instruction_set(set);
    REQUIRE(instruction_set() <= set);
    CAPTURE(to_string(set));
    if (instruction_set() == set) check();
  }
  limit_instruction_set(before);
}

TEST_CASE("The limit decides which form of a kernel runs") {
  under_each_set([] {
    const Index bytes = detail::at_widest([]<class Isa>() { return Isa::bytes; });
    CHECK(std::max<Index>(bytes, 16) == 16 << static_cast<int>(instruction_set()));
  });
}

TEMPLATE_TEST_CASE("Operations on rows agree with plain loops at every width, and stay within the row", "", float,
                   double) {
  using S = TestType;
  const double tolerance = 100 * std::numeric_limits<S>::epsilon();
  const Matrix<S> x = Random(1).normal_matrix(2, 80).cast<S>();
  under_each_set([&] {
    for (Index width = 0; width < 75; ++width) {
      CAPTURE(width);
      Matrix<S> y = x;
      Matrix<S> expected = x;
      Matrix<double> wide = Matrix<double>::Ones(1, 80);
      Matrix<double> expected_wide = wide;
      double overlap = 0;
      for (Index j = 1; j <= width; ++j) {
        expected(1, j) += 3 * x(0, j);
        expected_wide(0, j) += x(0, j);
        overlap += double{x(0, j)} * x(1, j);
      }
      detail::add_scaled(S{3}, &x(0, 1), &y(1, 1), width);
      detail::add_widened(&x(0, 1), &wide(0, 1), width);
      CHECK(max_difference(y, expected) < tolerance);
      CHECK(max_difference(wide, expected_wide) == 0);
      CHECK(std::abs(detail::dot(&x(0, 1), &x(1, 1), width) - overlap) < tolerance);
    }
  });
}

TEST_CASE("The kernels' exp and log are within a few ulp of the library's") {
  constexpr Index count = 20003;
  Random random(2);
  std::vector<double> x(count);
  for (Index i = 0; i < count; ++i) x[i] = (2 * random.uniform() - 1) * (i % 2 == 0 ? 700 : i % 3 == 0 ? 1e-6 : 1);
  under_each_set([&] {
    std::vector<double> powers(count);
    std::vector<double> logs(count);
    detail::set_row(powers.data(), count, [](const auto& y) LATENT_INLINE { return exp(y); }, x.data());
    detail::set_row(logs.data(), count, [](const auto& y) LATENT_INLINE { return log(y); }, powers.data());
    double worst = 0;
    for (Index i = 0; i < count; ++i) {
      worst = std::max({worst, std::abs(powers[i] / std::exp(x[i]) - 1), std::abs(logs[i] / std::log(powers[i]) - 1)});
    }
    CHECK(worst < 1e-15);
  });
}

TEST_CASE("Quotients divides each number by its own sum, whatever the count") {
  const Matrix<float> terms = Random(3).normal_matrix(32, detail::lane_count).cwiseAbs().cast<float>();
  under_each_set([&] {
    for (Index count = 1; count <= 32; ++count) {
      Vector<float> found(count);
      detail::at_widest([&]<class Isa>() {
        detail::Quotients<Isa> quotients;
        for (Index i = 0; i < count; ++i) quotients.add(i, detail::lanes<Isa>(&terms(i, 0)));
        std::copy_n(quotients.divide(count, [](Index i) { return static_cast<float>(i); }), count, found.data());
      });
      for (Index i = 0; i < count; ++i) CHECK(std::abs(found[i] * terms.row(i).sum() - i) < 1e-4);
    }
  });
}

TEMPLATE_TEST_CASE("Blocks and picked rows are the data less the origin, in any order and shape", "", float, double) {
  const Workers workers({.threads = 1});
  const auto check_read = [&](const auto& x) {
    detail::DenseReader reader(workers, x);
    reader.set_origin(Random(5).normal_matrix(1, x.cols()));
    reader.set_unit(4);
    Matrix<double> expected(x.rows(), x.cols());
    for (Index i = 0; i < x.rows(); ++i) {
      for (Index j = 0; j < x.cols(); ++j) expected(i, j) = (x(i, j) - reader.origin()[j]) / 4;
    }
    Matrix<double> read(x.rows(), x.cols());
    reader.for_each(
        [&](const detail::RowBlock& block) { read.middleRows(block.first, block.x.cols()) = block.x.transpose(); });
    CHECK(max_difference(read, expected) == 0);
    const std::vector<Index> last{x.rows() - 1};
    CHECK(max_difference(reader.map(last, x.cols(), [](const Matrix<double>& rows, Index) { return rows; }),
                         expected.bottomRows(1)) == 0);
  };
  under_each_set([&] {
    for (const Index rows : {1, 8, 17, 300}) {
      for (const Index cols : {1, 2, 3, 8, 13}) {
        const Matrix<TestType> x = Random(4).normal_matrix(rows, cols).cast<TestType>();
        check_read(x);
        check_read(x.transpose());
        check_read(x.leftCols((cols + 1) / 2));
      }
    }
  });
}

}  // namespace
}  // namespace latent
