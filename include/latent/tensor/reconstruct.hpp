#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/tensor.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

/// The dense tensor that a model stands for.
template <Real S>
Tensor<S> reconstruct(const CpModel<S>& model, const Run& run = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/reconstruct-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
