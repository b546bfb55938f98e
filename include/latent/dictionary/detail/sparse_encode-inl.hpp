#pragma once

#include <latent/dictionary/detail/sparse_encode.hpp>
#include <latent/dictionary/encode_options.hpp>
#include <latent/dictionary/sparse_encode.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <mutex>

namespace latent::detail::erased {

template <Real S>
SparseMatrix<S> sparse_encode(const DenseSource& x, const Matrix<double>& atoms, Index sparsity,
                              const EncodeOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    check_atoms("atoms", atoms);
    check_columns("X", x.cols(), "atoms", atoms.cols());
    check_between("sparsity", sparsity, 1, atoms.cols(), "the dimension");
    check_at_least("max_error", options.max_error, 0.0);
    check_at_least("penalty", options.penalty, 0.0);
    require(options.coder != Coder::threshold || options.max_error == 0, "max_error is ", options.max_error,
            ", but must be 0 for thresholding, which does not know its error");
    return detail::sparse_encode<S, S>(DenseReader(workers, x), atoms, {sparsity, options});
  });
}
LATENT_INSTANTIATE(sparse_encode);

}  // namespace latent::detail::erased
