#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <complex>
#include <filesystem>
#include <functional>
#include <latent/core/fields.hpp>
#include <latent/core/tensor.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// Between Python's objects and the library's values. `latent._convert` first puts an array in the type that is needed.
namespace bindings {

namespace nb = nanobind;
using latent::Index;

/// Keeps alive the memory that an array views.
using Owner = std::shared_ptr<const void>;
/// The converted objects that a call's arguments view.
using Kept = std::vector<nb::object>;
using AnyArray = nb::ndarray<nb::ro, nb::device::cpu>;

/// A function of `latent._convert`.
nb::object convert(const char* name);

struct Field {
  std::string name;
  std::string hint;
  std::ptrdiff_t offset;
  /// No array views it, so it can be assigned in place.
  bool is_scalar;
  nb::object (*get)(const Owner&, const void*);
  void (*set)(nb::handle, void*, Kept&);
};

/// A struct that lists its fields, in one precision.
struct RecordType {
  std::string name;
  bool is_float = false;
  /// A copy, or with null a default one.
  std::shared_ptr<void> (*make)(const void*) = nullptr;
  std::vector<Field> fields = {};

  [[nodiscard]] const Field& field(const std::string& field_name) const;
  /// From a dictionary, in which None leaves a field as it is.
  void assign(nb::handle values, void* record, Kept& kept) const;
};

/// What the Python classes of results hold.
struct Record {
  std::shared_ptr<void> value;
  const RecordType* type;
  /// It is a member of another result.
  bool is_part = false;
};

const RecordType& add_record_type(RecordType type);
void add_enum(const std::string& name, const std::vector<std::string_view>& values);
/// Null if the object is no result.
const Record* record_in(nb::handle object);
/// From a function's signature in which T is the type, as "TopicModel".
std::string plain_name(std::string_view signature);

nb::object array_of(const Owner& owner, const void* data, const std::vector<std::size_t>& shape,
                    nb::dlpack::dtype type);
/// In C order. With an `order` of -1 it may have any number of dimensions.
AnyArray array_in(nb::handle object, nb::dlpack::dtype type, int order, Kept& kept);
latent::Shape shape_of(const AnyArray& array);
std::string text_in(nb::handle object);
/// Bytes that are not UTF-8 are replaced.
nb::object text_of(std::string_view text);

template <class T>
std::string type_name() {
  return plain_name(__PRETTY_FUNCTION__);
}

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <class... Parameters, template <class...> class Template>
inline constexpr bool is_a<Template<Parameters...>, Template> = true;

template <class T>
concept Number = std::is_arithmetic_v<T> || is_a<T, std::complex>;
template <class T>
concept Numbers = !std::same_as<T, std::string> && Number<typename T::value_type> && std::ranges::contiguous_range<T> &&
                  !requires { typename T::StorageKind; };
template <class T>
concept EigenDense = std::same_as<typename T::StorageKind, Eigen::Dense>;

template <class T>
struct InFloat {
  using Type = T;
};
template <template <class> class Template>
struct InFloat<Template<double>> {
  using Type = Template<float>;
};

template <class T>
inline constexpr bool in_float = false;
template <template <class> class Template>
inline constexpr bool in_float<Template<float>> = true;

template <latent::HasFields T>
const RecordType& record_type();

/// The type as a result. `write_api.py` widens it for an argument.
template <class T>
std::string hint() {
  if constexpr (latent::HasFields<T>) {
    record_type<typename InFloat<T>::Type>();
    return record_type<T>().name;
  } else if constexpr (std::is_enum_v<T>) {
    add_enum(type_name<T>(), latent::enumerators<T>());
    return type_name<T>();
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, char>) {
    return "str";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return std::same_as<T, bool> ? "bool" : std::is_integral_v<T> ? "int" : "float";
  } else if constexpr (is_a<T, std::optional>) {
    return hint<typename T::value_type>() + " | None";
  } else if constexpr (is_a<T, std::vector> && !Numbers<T>) {
    return "list[" + hint<typename T::value_type>() + "]";
  } else if constexpr (is_a<T, std::function>) {
    return "Callable[[Array], ArrayLike]";
  } else {
    return std::same_as<T, std::filesystem::path> ? "FilePath" : latent::SparseInput<T> ? "Sparse" : "Array";
  }
}

/// Arrays view the value, and keep its `owner`.
template <class T>
nb::object to_python(const Owner& owner, const T& value) {
  const auto view = [&]<class S>(const S* data, auto... sizes) {
    return array_of(owner, data, {static_cast<std::size_t>(sizes)...}, nb::dtype<S>());
  };
  if constexpr (latent::HasFields<T>) {
    const Record record{
        {std::const_pointer_cast<void>(owner), const_cast<T*>(&value)}, &record_type<T>(), owner.get() != &value};
    return convert("as_result")(record);
  } else if constexpr (std::is_enum_v<T>) {
    return convert("as_enum")(type_name<T>(),
                              std::string(latent::enumerators<T>().at(static_cast<std::size_t>(value))));
  } else if constexpr (std::same_as<T, char>) {
    return nb::cast(std::string(value == 0 ? 0 : 1, value));
  } else if constexpr (std::same_as<T, std::string>) {
    return text_of(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return nb::cast(value);
  } else if constexpr (is_a<T, std::optional>) {
    return value ? to_python(owner, *value) : nb::none();
  } else if constexpr (latent::SparseInput<T>) {
    latent::require(value.isCompressed(), "a sparse result must be compressed");
    return convert("as_sparse_result")(view(value.valuePtr(), value.nonZeros()),
                                       view(value.innerIndexPtr(), value.nonZeros()),
                                       view(value.outerIndexPtr(), value.rows() + 1), value.cols());
  } else if constexpr (EigenDense<T>) {
    return T::IsVectorAtCompileTime ? view(value.data(), value.size()) : view(value.data(), value.rows(), value.cols());
  } else if constexpr (latent::DenseTensorInput<T>) {
    if (value.order() == 0) return nb::none();
    return array_of(owner, value.data(), {value.shape().begin(), value.shape().end()}, nb::dtype<typename T::Scalar>());
  } else if constexpr (Numbers<T>) {
    return view(value.data(), value.size());
  } else {
    nb::list list;
    for (const auto& item : value) list.append(to_python(owner, item));
    return list;
  }
}

template <class T>
void from_python(nb::handle object, T& value, Kept& kept);

template <class T>
void array_from_python(nb::handle object, T& value, Kept& kept) {
  if constexpr (latent::SparseInput<T>) {
    using S = typename T::Scalar;
    const nb::object x = convert("as_csr")(object);
    const auto part = [&]<class P>(const char* name, P) {
      return static_cast<const P*>(array_in(x.attr(name), nb::dtype<P>(), 1, kept).data());
    };
    value =
        Eigen::Map<const T>(nb::cast<Index>(x.attr("shape")[0]), nb::cast<Index>(x.attr("shape")[1]),
                            nb::cast<Index>(x.attr("nnz")), part("indptr", 0), part("indices", 0), part("data", S{}));
  } else if constexpr (EigenDense<T>) {
    const AnyArray x = array_in(object, nb::dtype<typename T::Scalar>(), T::IsVectorAtCompileTime ? 1 : 2, kept);
    if constexpr (T::IsVectorAtCompileTime) value.resize(static_cast<Index>(x.size()));
    if constexpr (!T::IsVectorAtCompileTime)
      value.resize(static_cast<Index>(x.shape(0)), static_cast<Index>(x.shape(1)));
    std::copy_n(static_cast<const typename T::Scalar*>(x.data()), x.size(), value.data());
  } else if constexpr (latent::DenseTensorInput<T>) {
    using S = typename T::Scalar;
    const AnyArray x = array_in(object, nb::dtype<S>(), -1, kept);
    const latent::TensorView<S> view(static_cast<const S*>(x.data()), shape_of(x));
    if constexpr (std::same_as<T, latent::TensorView<S>>) value = view;
    if constexpr (!std::same_as<T, latent::TensorView<S>>) value = T::copy_of(view);
  } else {
    const AnyArray x = array_in(object, nb::dtype<typename T::value_type>(), 1, kept);
    if constexpr (is_a<T, std::vector>) value.resize(x.size());
    latent::require(value.size() == x.size(), "there must be ", value.size(), " numbers, not ", x.size());
    std::copy_n(static_cast<const typename T::value_type*>(x.data()), x.size(), value.data());
  }
}

/// A function that the library calls back, from a thread that does not hold the interpreter.
template <class Result, class Argument>
void function_from_python(nb::handle object, std::function<Result(const Argument&)>& function) {
  function = [object](const Argument& argument) {
    const nb::gil_scoped_acquire lock;
    const auto copy = std::make_shared<const Argument>(argument);
    Result result;
    Kept kept;
    from_python(object(to_python(copy, *copy)), result, kept);
    return result;
  };
}

template <class T>
void from_python(nb::handle object, T& value, Kept& kept) {
  if constexpr (latent::HasFields<T>) {
    record_type<T>().assign(object, &value, kept);
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(nb::cast<int>(convert("enum_place")(type_name<T>(), object)));
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::filesystem::path>) {
    value = text_in(object);
  } else if constexpr (std::same_as<T, char>) {
    const auto text = text_in(object);
    latent::require(text.size() <= 1, "it must be one character");
    value = text[0];
  } else if constexpr (std::is_arithmetic_v<T>) {
    if (!nb::try_cast(std::same_as<T, bool> ? convert("as_bool")(object) : nb::borrow(object), value))
      throw nb::type_error(latent::concat("it must be ", std::is_integral_v<T> ? "a whole number" : "a number",
                                          ", not ", nb::repr(object).c_str())
                               .c_str());
  } else if constexpr (is_a<T, std::optional>) {
    if (!object.is_none()) from_python(object, value.emplace(), kept);
  } else if constexpr (is_a<T, std::function>) {
    function_from_python(object, value);
  } else if constexpr (is_a<T, std::vector> && !Numbers<T>) {
    value.clear();
    for (const nb::handle item : convert("as_list")(object)) from_python(item, value.emplace_back(), kept);
  } else {
    array_from_python(object, value, kept);
  }
}

template <class T>
Field field_of(std::string_view name, std::ptrdiff_t offset) {
  return {std::string(name),
          hint<T>(),
          offset,
          std::is_scalar_v<T> || std::same_as<T, std::string>,
          [](const Owner& owner, const void* field) { return to_python(owner, *static_cast<const T*>(field)); },
          [](nb::handle object, void* field, Kept& kept) { from_python(object, *static_cast<T*>(field), kept); }};
}

template <latent::HasFields T>
const RecordType& record_type() {
  static const RecordType& type = add_record_type([] {
    RecordType made{type_name<T>(), in_float<T>, [](const void* other) -> std::shared_ptr<void> {
                      return std::shared_ptr<T>(other == nullptr ? new T() : new T(*static_cast<const T*>(other)));
                    }};
    const T record{};
    latent::for_each_field(record, [&]<class Member>(std::string_view name, const Member& member) {
      made.fields.push_back(
          field_of<Member>(name, reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&record)));
    });
    return made;
  }());
  return type;
}

}  // namespace bindings
