#include <latent/core/types.hpp>

latent::Matrix<double> made_elsewhere() { return latent::Matrix<double>::Ones(3, 3); }
