#include <iostream>
#include <latent/core/workers.hpp>

latent::Matrix<double> made_elsewhere();

int main() try {
  const latent::Workers workers;
  std::cout << to_string(latent::instruction_set()) << '\n';
  return made_elsewhere().sum() == 9 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
