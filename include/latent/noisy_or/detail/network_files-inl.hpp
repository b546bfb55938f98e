#pragma once

#include <filesystem>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/files.hpp>
#include <latent/io/matrix_market.hpp>
#include <latent/io/npy.hpp>
#include <latent/io/write_matrix_market.hpp>
#include <latent/noisy_or/model.hpp>
#include <latent/noisy_or/network_files.hpp>
#include <ostream>

namespace latent {

template <Real S>
void save_noisy_or(const std::filesystem::path& folder, const NoisyOr<S>& net) {
  net.check();
  std::filesystem::create_directories(folder);
  StagedFiles files;
  files.add(folder / "priors.npy", [&](std::ostream& out) { write_npy(out, net.priors); });
  files.add(folder / "leaks.npy", [&](std::ostream& out) { write_npy(out, net.leaks); });
  files.add(folder / "weights.mtx", [&](std::ostream& out) { write_matrix_market(out, net.weights); });
  files.commit();
}
LATENT_INSTANTIATE(save_noisy_or);

template <Real S>
NoisyOr<S> load_noisy_or(const std::filesystem::path& folder) {
  const Matrix<S> priors = read_npy<S>(folder / "priors.npy");
  const Matrix<S> leaks = read_npy<S>(folder / "leaks.npy");
  const SparseMatrix<S> weights = read_matrix_market<S>(folder / "weights.mtx");
  return naming_file(folder, [&] { return NoisyOr<S>(priors, leaks, weights); });
}
LATENT_INSTANTIATE(load_noisy_or);

}  // namespace latent
