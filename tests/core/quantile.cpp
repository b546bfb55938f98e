#include <latent/core/detail/descending.hpp>
#include <latent/core/detail/quantile.hpp>
#include <latent/core/random.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("A quantile is the entry that sorting puts there, with ties or without, in any order") {
  Random random(1);
  for (const Index size : {1, 9, 100, 5001}) {
    for (const Index kinds : {1, 3, 1000000}) {
      std::vector<double> values(size);
      for (double& value : values) value = static_cast<double>(random.below(kinds));
      std::vector<double> sorted = values;
      std::ranges::sort(sorted);
      for (const double share : {0.0, 0.1, 0.5, 1.0}) {
        CHECK(detail::quantile_of(values, share) == sorted[detail::quantile_place(size, share)]);
        CHECK(detail::quantile_of(sorted, share) == sorted[detail::quantile_place(size, share)]);
      }
    }
  }
}

}  // namespace
}  // namespace latent
