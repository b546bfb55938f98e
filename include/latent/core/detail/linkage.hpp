#pragma once

/// One text for two forms. A header declares an algorithm, and a file in `detail/` whose name ends in `-inl.hpp`
/// defines it. `latent::latent` includes that file from the header. `latent::compiled` defines `LATENT_COMPILED`, and
/// includes it in the module's library alone.
///
/// `LATENT_LINKED` marks such a function. If it is a template on the scalar, `LATENT_INSTANTIATE(name)` follows its
/// definition instead, or `LATENT_INSTANTIATE_OVERLOAD` with its type, in terms of S, where other templates share the
/// name.
#ifdef LATENT_COMPILED
#define LATENT_LINKED
// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations
#define LATENT_INSTANTIATE(name)              \
  template decltype(name<float>) name<float>; \
  template decltype(name<double>) name<double>
#define LATENT_INSTANTIATE_OVERLOAD(name, ...) \
  LATENT_INSTANTIATE_AS(EIGEN_CAT(name##_type_, __LINE__), name, __VA_ARGS__)
#define LATENT_INSTANTIATE_AS(Type, name, ...) \
  template <class S>                           \
  using Type = __VA_ARGS__;                    \
  template Type<float> name<float>;            \
  template Type<double> name<double>
// NOLINTEND(bugprone-macro-parentheses)
#else
#define LATENT_LINKED inline
#define LATENT_INSTANTIATE(name) static_assert(true)
#define LATENT_INSTANTIATE_OVERLOAD(name, ...) static_assert(true)
#endif
