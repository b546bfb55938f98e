#include <latent/core/random.hpp>
#include <latent/linalg/detail/complex.hpp>
#include <latent/superresolution/detail/complex_eigen.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("A complex matrix gets its own eigenpairs, also where they are real or conjugate") {
  Random random(1);
  for (const Index n : {1, 2, 9}) {
    for (const double imaginary : {1.0, 0.0}) {
      detail::ComplexMatrix a = detail::as_complex(random.normal_matrix(2 * n, n));
      a.imag() *= imaginary;
      const detail::ComplexEigenpairs pairs = detail::complex_eigen(a);
      CHECK(std::abs(pairs.values.sum() - a.trace()) < 1e-12);
      CHECK(std::abs(pairs.vectors.squaredNorm() - static_cast<double>(n)) < 1e-12);
      CHECK((detail::complex_product(a, pairs.vectors) - pairs.vectors * pairs.values.asDiagonal()).norm() < 1e-12);
    }
  }
}

}  // namespace
}  // namespace latent
