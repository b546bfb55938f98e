#pragma once

#include <cstdint>
#include <latent/core/sparse_tensor.hpp>
#include <latent/core/views.hpp>
#include <span>
#include <variant>

#include "values.hpp"

/// The kinds of data that calls read in place. Each is a choice of views, and a call is compiled for all of them.
namespace bindings {

template <latent::Real S, std::integral I = int>
using CsrView = Eigen::Map<const Eigen::SparseMatrix<S, Eigen::RowMajor, I>>;
template <latent::Real S>
using ColumnView = latent::DenseView<S, Eigen::ColMajor>;

using Dense = std::variant<latent::DenseView<double>, latent::DenseView<float>, ColumnView<double>, ColumnView<float>>;
using DenseOrSparse =
    std::variant<latent::DenseView<double>, latent::DenseView<float>, ColumnView<double>, ColumnView<float>,
                 CsrView<double>, CsrView<float>, CsrView<double, std::int64_t>, CsrView<float, std::int64_t>>;
/// For calls that take two matrices, and would otherwise be compiled 64 times.
using Csr = std::variant<CsrView<double>, CsrView<float>>;
using DenseTensor = std::variant<latent::TensorView<double>, latent::TensorView<float>>;
using ListedTensor = std::variant<latent::SparseTensor<double>, latent::SparseTensor<float>>;
using AnyTensor = std::variant<latent::TensorView<double>, latent::TensorView<float>, latent::SparseTensor<double>,
                               latent::SparseTensor<float>>;
using Sequence = std::span<const int>;
using Sequences = std::variant<std::vector<Sequence>>;
using Symbols = std::variant<Sequence, std::vector<Sequence>>;

/// Results that are passed back.
template <latent::HasFields T>
using Held = std::variant<std::shared_ptr<const T>>;
template <template <class> class Template>
using Model = std::variant<std::shared_ptr<const Template<double>>, std::shared_ptr<const Template<float>>>;

Dense load(nb::handle object, Kept& kept, std::type_identity<Dense>);
DenseOrSparse load(nb::handle object, Kept& kept, std::type_identity<DenseOrSparse>);
Csr load(nb::handle object, Kept& kept, std::type_identity<Csr>);
DenseTensor load(nb::handle object, Kept& kept, std::type_identity<DenseTensor>);
ListedTensor load(nb::handle object, Kept& kept, std::type_identity<ListedTensor>);
AnyTensor load(nb::handle object, Kept& kept, std::type_identity<AnyTensor>);
Sequences load(nb::handle object, Kept& kept, std::type_identity<Sequences>);
Symbols load(nb::handle object, Kept& kept, std::type_identity<Symbols>);

template <latent::HasFields First, latent::HasFields... Others>
auto load(nb::handle object, Kept& /*kept*/,
          std::type_identity<std::variant<std::shared_ptr<const First>, std::shared_ptr<const Others>...>>) {
  std::variant<std::shared_ptr<const First>, std::shared_ptr<const Others>...> choice;
  const Record* const record = record_in(object);
  const auto take = [&]<class T>(std::type_identity<T>) {
    if (record != nullptr && record->type == &record_type<T>())
      choice = std::static_pointer_cast<const T>(record->value);
    return record != nullptr && record->type == &record_type<T>();
  };
  if (!(take(std::type_identity<First>()) || ... || take(std::type_identity<Others>())))
    throw nb::type_error(latent::concat("it must be a ", type_name<First>(), ", not ", nb::inst_name(object).c_str(),
                                        nb::hasattr(object, "model_") ? "; pass its model_" : "")
                             .c_str());
  return choice;
}

/// All else is copied.
template <class T>
  requires(!is_a<T, std::variant>)
T load(nb::handle object, Kept& kept, std::type_identity<T>) {
  T value{};
  if (!object.is_none() || std::is_scalar_v<T>) from_python(object, value, kept);
  return value;
}

/// The first of a kind's views, as a call sees it.
template <class Kind>
struct Usual {
  using Type = Kind;
};
template <class First, class... Others>
struct Usual<std::variant<First, Others...>> {
  using Type = typename Usual<First>::Type;
};
template <class T>
struct Usual<std::shared_ptr<const T>> {
  using Type = T;
};

template <class Kind>
std::string argument_hint() {
  using T = typename Usual<Kind>::Type;
  if constexpr (!is_a<Kind, std::variant> || latent::HasFields<T>) {
    return hint<T>();
  } else {
    return std::same_as<Kind, Dense> || std::same_as<Kind, DenseTensor>   ? "Array"
           : std::same_as<Kind, Symbols> || std::same_as<Kind, Sequences> ? "Symbols"
                                                                          : "Sparse";
  }
}

}  // namespace bindings
