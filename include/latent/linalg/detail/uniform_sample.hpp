#pragma once

#include <latent/linalg/detail/dense_reader.hpp>

namespace latent::detail {

/// `count` of the rows, or all if there are no more, in their order, on every member. One pass, which also rejects NaN
/// and infinity.
LATENT_LINKED Matrix<double> uniform_sample(const DenseReader& rows, Index count);

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/uniform_sample-inl.hpp>
#endif
