#include <iostream>
#include <latent/io.hpp>
#include <latent/metrics.hpp>
#include <latent/nmf.hpp>
#include <latent/synthetic.hpp>
#include <latent/topics.hpp>

int main() try {
  const auto planted = latent::planted_topics({.documents = 500, .words = 200, .topics = 4, .anchor_mass = 0.3});
  const auto model = latent::fit_topics(planted.counts, 4);
  const double error =
      latent::match_rows(planted.topics, model.topics, latent::Distance::total_variation).distances.maxCoeff();
  std::cout << "consumer: " << to_string(model.report.status) << ", error " << error << '\n';
  return model.report.status == latent::Status::converged && error < 0.15 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
