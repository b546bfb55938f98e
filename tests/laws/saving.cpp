#include <latent/communities/files.hpp>
#include <latent/completion/files.hpp>
#include <latent/core/random.hpp>
#include <latent/dictionary/files.hpp>
#include <latent/embeddings/files.hpp>
#include <latent/layered/files.hpp>
#include <latent/moments/files.hpp>
#include <latent/nmf/files.hpp>
#include <latent/probability/files.hpp>
#include <latent/robust/files.hpp>
#include <latent/superresolution/files.hpp>
#include <latent/tensor/files.hpp>
#include <latent/trees/files.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// Gives every member a value that is not its default, and that needs all its digits.
template <class T>
void scramble(T& value, Random& random) {
  if constexpr (HasFields<T>) {
    for_each_field(value, [&](std::string_view, auto& member) { scramble(member, random); });
  } else if constexpr (std::same_as<T, std::string>) {
    value = " a \"b\"\\\nchecksum none";
  } else if constexpr (std::is_enum_v<T> || std::same_as<T, bool>) {
    value = static_cast<T>(1);
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = static_cast<T>(random.normal() * (std::is_integral_v<T> ? 1e6 : std::pow(10, random.below(60) - 40)));
  } else if constexpr (SparseInput<T>) {
    value = random.normal_matrix(3, 4).cwiseMax(0).sparseView();
  } else if constexpr (requires { typename T::StorageKind; }) {
    value.resize(T::RowsAtCompileTime == 1 ? 1 : 3, T::ColsAtCompileTime == 1 ? 1 : 2);
    using Part = typename T::RealScalar;
    for (Part& part :
         std::span(reinterpret_cast<Part*>(value.data()), value.size() * sizeof(*value.data()) / sizeof(Part)))
      scramble(part, random);
  } else {
    if constexpr (requires { value.resize(2); }) value.resize(2);
    for (auto& item : value) scramble(item, random);
  }
}

/// Every member's shape and bits.
template <class T>
std::string bits_of(const T& value) {
  std::string bits;
  if constexpr (HasFields<T>) {
    for_each_field(value,
                   [&](std::string_view name, const auto& member) { bits += concat(name, '=', bits_of(member)); });
  } else if constexpr (std::is_scalar_v<T>) {
    bits.assign(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (SparseInput<T>) {
    bits = bits_of(Matrix<double>(value));
  } else if constexpr (requires { typename T::StorageKind; }) {
    bits = concat(value.rows(), 'x', value.cols()) +
           std::string(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(*value.data()));
  } else {
    for (const auto& item : value) bits += bits_of(item) + ',';
  }
  return bits;
}

template <SavedModel Model>
void check_round_trip(void (*save)(const std::filesystem::path&, const Model&),
                      Model (*load)(const std::filesystem::path&)) {
  INFO(Model::model_kind);
  const ScratchFolder folder;
  Model model;
  Random random(3);
  for (int scrambled = 0; scrambled < 2; ++scrambled, scramble(model, random)) {
    save(folder / "model", model);
    CHECK((bits_of(load(folder / "model")) == bits_of(model)));
  }
}

TEST_CASE("Law: a model survives saving and loading, bit for bit") {
  check_round_trip(save_nmf<float>, load_nmf<float>);
  check_round_trip(save_cp<double>, load_cp<double>);
  check_round_trip(save_symmetric_cp<float>, load_symmetric_cp<float>);
  check_round_trip(save_gaussian_mixture<float>, load_gaussian_mixture<float>);
  check_round_trip(save_multiview_mixture<double>, load_multiview_mixture<double>);
  check_round_trip(save_hmm<>, load_hmm<>);
  check_round_trip(save_ica<double>, load_ica<double>);
  check_round_trip(save_dictionary<float>, load_dictionary<float>);
  check_round_trip(save_robust_mean<float>, load_robust_mean<float>);
  check_round_trip(save_robust_covariance<double>, load_robust_covariance<double>);
  check_round_trip(save_robust_regression<float>, load_robust_regression<float>);
  check_round_trip(save_completed_matrix<double>, load_completed_matrix<double>);
  check_round_trip(save_communities<>, load_communities<>);
  check_round_trip(save_memberships<double>, load_memberships<double>);
  check_round_trip(save_sinusoids<>, load_sinusoids<>);
  check_round_trip(save_point_sources<>, load_point_sources<>);
  check_round_trip(save_probability_matrix<float>, load_probability_matrix<float>);
  check_round_trip(save_latent_tree<>, load_latent_tree<>);
  check_round_trip(save_word_vectors<float>, load_word_vectors<float>);
  check_round_trip(save_layered_net<>, load_layered_net<>);
}

TEST_CASE("A folder that is damaged, newer or of another model is refused") {
  const ScratchFolder folder;
  const Hmm model{Vector<double>::Ones(1), Matrix<double>::Ones(1, 1), Matrix<double>{{0.25, 0.75}}};
  const auto load_after = [&](const std::string& name, const std::string& from, const std::string& to) {
    save_hmm(folder / "hmm", model);
    std::string bytes = file_text(folder / "hmm" / name);
    std::ofstream(folder / "hmm" / name, std::ios::binary)
        << bytes.replace(bytes.rfind(from), to.empty() ? bytes.size() : from.size(), to);
    return load_hmm(folder / "hmm");
  };
  CHECK_REJECTS("format 2 needs a later release", load_after("model.txt", "latent-hmm 1", "latent-hmm 2"));
  CHECK_REJECTS("cut short", load_after("model.txt", "report.status", ""));
  CHECK_REJECTS("its files are damaged", load_after("model.txt", "window 0", "window 7"));
  CHECK_REJECTS("report.status does not have the form", load_after("model.txt", "status converged", "status finished"));
  CHECK_REJECTS("its files are damaged", load_after("emissions.npy", "\xE8", "\xE9"));
  CHECK_REJECTS("emissions.npy: the file is truncated", load_after("emissions.npy", "\xE8", ""));
  CHECK_REJECTS("this model's starts with latent-ica", load_ica<double>(folder / "hmm"));
  CHECK(load_after("model.txt", "checksum ", "report.window 7\nchecksum none\nunknown ").report.window == 7);
}

}  // namespace
}  // namespace latent
