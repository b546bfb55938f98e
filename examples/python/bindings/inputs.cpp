#include "inputs.hpp"

namespace bindings {
namespace {

AnyArray keep(const nb::object& array, Kept& kept) { return nb::cast<AnyArray>(kept.emplace_back(array), false); }

bool is_float(const AnyArray& x) { return x.dtype() == nb::dtype<float>(); }

template <latent::Real S, class Choice>
Choice dense_view(const AnyArray& x) {
  const auto* const data = static_cast<const S*>(x.data());
  const latent::Shape shape = shape_of(x);
  // A dimension of one entry may have any stride.
  if ((x.stride(1) == 1 || shape[1] <= 1) && (x.stride(0) >= shape[1] || shape[0] <= 1 || shape[1] == 0))
    return latent::DenseView<S>(data, shape[0], shape[1], Eigen::OuterStride<>(std::max<Index>(x.stride(0), shape[1])));
  return ColumnView<S>(data, shape[0], shape[1], Eigen::OuterStride<>(std::max<Index>(x.stride(1), shape[0])));
}

template <class Choice>
Choice dense_in(nb::handle object, Kept& kept) {
  const AnyArray x = keep(convert("as_dense")(object), kept);
  return is_float(x) ? dense_view<float, Choice>(x) : dense_view<double, Choice>(x);
}

template <std::integral I, class Choice>
Choice csr_view(const nb::object& x, Kept& kept) {
  const AnyArray values = keep(x.attr("data"), kept);
  const auto indices = [&](const char* name) {
    return static_cast<const I*>(array_in(x.attr(name), nb::dtype<I>(), 1, kept).data());
  };
  const auto view = [&]<class S>(S) -> Choice {
    const I* const starts = indices("indptr");
    const auto rows = nb::cast<Index>(x.attr("shape")[0]);
    return CsrView<S, I>(rows, nb::cast<Index>(x.attr("shape")[1]), starts[rows], starts, indices("indices"),
                         static_cast<const S*>(values.data()));
  };
  return is_float(values) ? view(0.0F) : view(0.0);
}

template <class Choice>
Choice dense_tensor_in(nb::handle object, Kept& kept) {
  const nb::object array = convert("as_tensor")(object);
  const AnyArray x = keep(array, kept);
  const auto layout = nb::cast<bool>(array.attr("flags").attr("c_contiguous")) ? latent::Layout::last_fastest
                                                                               : latent::Layout::first_fastest;
  if (is_float(x)) return latent::TensorView<float>(static_cast<const float*>(x.data()), shape_of(x), layout);
  return latent::TensorView<double>(static_cast<const double*>(x.data()), shape_of(x), layout);
}

template <class Choice>
Choice listed_tensor_in(nb::handle object, Kept& kept) {
  const nb::object parts = convert("as_entries")(object);
  const auto shape = load(parts[0], kept, std::type_identity<latent::Shape>());
  const auto indices = load(parts[1], kept, std::type_identity<latent::Matrix<Index>>());
  if (is_float(keep(parts[2], kept)))
    return latent::SparseTensor<float>(shape, indices,
                                       load(parts[2], kept, std::type_identity<latent::Vector<float>>()));
  return latent::SparseTensor<double>(shape, indices,
                                      load(parts[2], kept, std::type_identity<latent::Vector<double>>()));
}

bool is_sparse(nb::handle object) { return nb::cast<bool>(convert("is_sparse")(object)); }

Sequence sequence_in(nb::handle object, Kept& kept) {
  const AnyArray x = array_in(object, nb::dtype<int>(), 1, kept);
  return {static_cast<const int*>(x.data()), x.size()};
}

std::vector<Sequence> sequences_in(nb::handle object, Kept& kept) {
  std::vector<Sequence> all;
  for (const nb::handle one : convert("as_list")(object)) all.push_back(sequence_in(one, kept));
  return all;
}

}  // namespace

std::string text_in(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(convert("as_text")(object));
  return {bytes.c_str(), bytes.size()};
}

nb::object text_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

latent::Shape shape_of(const AnyArray& array) { return {array.shape_ptr(), array.shape_ptr() + array.ndim()}; }

nb::object array_of(const Owner& owner, const void* data, const std::vector<std::size_t>& shape,
                    nb::dlpack::dtype type) {
  static std::max_align_t nothing;  // an empty array has no memory to view
  const nb::capsule keeper(new Owner(owner), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  return nb::ndarray<nb::numpy>(data == nullptr ? &nothing : const_cast<void*>(data), shape.size(), shape.data(),
                                keeper, nullptr, type)
      .cast();
}

AnyArray array_in(nb::handle object, nb::dlpack::dtype type, int order, Kept& kept) {
  return keep(convert("as_array")(object, type.code, type.bits, order), kept);
}

Dense load(nb::handle object, Kept& kept, std::type_identity<Dense>) { return dense_in<Dense>(object, kept); }

DenseOrSparse load(nb::handle object, Kept& kept, std::type_identity<DenseOrSparse>) {
  if (!is_sparse(object)) return dense_in<DenseOrSparse>(object, kept);
  const nb::object x = convert("as_csr")(object);
  return nb::cast<int>(x.attr("indices").attr("itemsize")) == sizeof(int)
             ? csr_view<int, DenseOrSparse>(x, kept)
             : csr_view<std::int64_t, DenseOrSparse>(x, kept);
}

Csr load(nb::handle object, Kept& kept, std::type_identity<Csr>) {
  return csr_view<int, Csr>(convert("as_csr")(object), kept);
}

DenseTensor load(nb::handle object, Kept& kept, std::type_identity<DenseTensor>) {
  return dense_tensor_in<DenseTensor>(object, kept);
}

ListedTensor load(nb::handle object, Kept& kept, std::type_identity<ListedTensor>) {
  return listed_tensor_in<ListedTensor>(object, kept);
}

AnyTensor load(nb::handle object, Kept& kept, std::type_identity<AnyTensor>) {
  return is_sparse(object) ? listed_tensor_in<AnyTensor>(object, kept) : dense_tensor_in<AnyTensor>(object, kept);
}

Sequences load(nb::handle object, Kept& kept, std::type_identity<Sequences>) { return sequences_in(object, kept); }

Symbols load(nb::handle object, Kept& kept, std::type_identity<Symbols>) {
  return nb::cast<bool>(convert("is_nested")(object)) ? Symbols(sequences_in(object, kept))
                                                      : Symbols(sequence_in(object, kept));
}

}  // namespace bindings
