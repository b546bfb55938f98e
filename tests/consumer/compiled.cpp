#include <iostream>
#include <latent/nmf.hpp>

#ifndef LATENT_COMPILED
#error "this is to use the compiled library"
#endif

int main() try {
  const latent::Matrix<float> rows{{1, 1, 2}, {2, 0, 1}, {1, 1, 2}, {0, 2, 3}};
  const auto model = latent::separable_nmf(rows, 2);
  std::cout << "compiled consumer: residual " << model.report.residual << '\n';
  return model.anchors[0] + model.anchors[1] == 4 && model.report.residual < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
