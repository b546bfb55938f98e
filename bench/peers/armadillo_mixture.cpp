// Fits Armadillo's diagonal Gaussian mixture for bench/peers/compare_moments.py: armadillo_mixture FOLDER K SEED
// EM_STEPS.
#include <armadillo>
#include <latent/io/npy.hpp>

#include "measure.hpp"

int main(int argc, char** argv) try {
  latent::require(argc >= 5, "usage: armadillo_mixture FOLDER K SEED EM_STEPS");
  const std::filesystem::path folder = argv[1];
  const latent::Matrix<double> rows = latent::read_npy<double>(folder / "data.npy");
  const arma::mat columns(rows.data(), rows.cols(), rows.rows());
  arma::gmm_diag model;
  latent::bench::print_cost([&] {
    arma::arma_rng::set_seed(std::stoul(argv[3]));
    // It has no defaults. Both stages stop early once they have converged.
    model.learn(columns, std::stoul(argv[2]), arma::eucl_dist, arma::random_subset, 10, std::stoul(argv[4]), 1e-10,
                false);
  });
  latent::write_npy(folder / "means.npy",
                    latent::Matrix<double>::Map(model.means.memptr(), model.means.n_cols, model.means.n_rows));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
