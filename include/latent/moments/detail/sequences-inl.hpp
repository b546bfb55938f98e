#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/moments/detail/sequences.hpp>
#include <latent/moments/hmm.hpp>

namespace latent::detail {

LATENT_LINKED void check_hmm(const Hmm& model) {
  const Index k = model.emissions.rows();
  check_not_empty("emissions", model.emissions);
  require(model.initial.size() == k && model.transitions.rows() == k && model.transitions.cols() == k, "initial has ",
          model.initial.size(), " entries and transitions is ", model.transitions.rows(), " x ",
          model.transitions.cols(), ", but the emissions have ", k, " states");
  check_distributions("initial", model.initial.transpose());
  check_distributions("transitions", model.transitions);
  check_distributions("emissions", model.emissions);
}

}  // namespace latent::detail
