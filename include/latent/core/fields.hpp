#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

/// A struct lists its members once, after declaring them. Saving, loading, pickling and the Python package go by that.
#define LATENT_FIELDS(...) LATENT_FIELDS_AFTER(::latent::detail::NoFields, __VA_ARGS__)

/// The same for a struct that extends `Base`.
#define LATENT_FIELDS_AFTER(Base, ...)          \
  using FieldsBase = Base;                      \
  template <class Visit>                        \
  void visit_fields(const Visit& visit) {       \
    visit(#__VA_ARGS__, __VA_ARGS__);           \
  }                                             \
  template <class Visit>                        \
  void visit_fields(const Visit& visit) const { \
    visit(#__VA_ARGS__, __VA_ARGS__);           \
  }                                             \
  static_assert(true)

/// The same for a model, which is saved by `save_` and then its `name`.
#define LATENT_MODEL(name, ...)                         \
  static constexpr std::string_view model_kind = #name; \
  LATENT_FIELDS(__VA_ARGS__)

namespace latent {

namespace detail {

struct NoFields {};

/// The compiler's spelling of a value, as `latent::Status::converged`, or of a cast if it has no name.
template <auto value>
std::string_view spelling() {
#if defined(_MSC_VER) && !defined(__clang__)
  const std::string_view signature = __FUNCSIG__;
  const std::size_t start = signature.rfind('<') + 1;
#else
  const std::string_view signature = __PRETTY_FUNCTION__;
  const std::size_t start = signature.find("value = ") + 8;
#endif
  return signature.substr(start, signature.find_first_of(";]>", start) - start);
}

}  // namespace detail

template <class T>
concept HasFields = requires { typename std::remove_const_t<T>::FieldsBase; };

template <class T>
concept SavedModel = HasFields<T> && requires { T::model_kind; };

/// Calls visit(name, member) on each listed member, a base's first.
template <HasFields T, class Visit>
void for_each_field(T& record, const Visit& visit) {
  using Base = typename std::remove_const_t<T>::FieldsBase;
  if constexpr (HasFields<Base>)
    for_each_field(static_cast<std::conditional_t<std::is_const_v<T>, const Base, Base>&>(record), visit);
  record.visit_fields([&](std::string_view names, auto&... members) {
    const auto next_name = [&] {
      const std::string_view name = names.substr(0, names.find(','));
      names.remove_prefix(std::min(name.size() + 2, names.size()));
      return name;
    };
    (visit(next_name(), members), ...);
  });
}

/// The names of an enumeration's values, which count from 0.
template <class Enum>
  requires std::is_enum_v<Enum>
std::vector<std::string_view> enumerators() {
  constexpr int most = 16;
  std::vector<std::string_view> names;
  [&]<int... i>(std::integer_sequence<int, i...>) {
    for (const std::string_view full : {detail::spelling<static_cast<Enum>(i)>()...}) {
      if (full.find(')') == std::string_view::npos) names.push_back(full.substr(full.rfind(':') + 1));
    }
  }(std::make_integer_sequence<int, most>());
  return names;
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
