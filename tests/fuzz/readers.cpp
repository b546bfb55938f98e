// A libFuzzer target for the reader that LATENT_FUZZ names. Any bytes must give a result or `InvalidInput`.
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <latent/io.hpp>
#include <latent/local_lemma/check_local_lemma.hpp>
#include <latent/topics/detail/topic_files.hpp>
#include <latent/topics/topic_files.hpp>
#include <latent/trees/encode_alignment.hpp>
#include <map>

#include "support/corpus.hpp"
#include "support/network.hpp"
#include "support/pairs.hpp"
#include "support/symbols.hpp"

namespace latent {
namespace {

void convert_and_read(const std::function<void(const std::filesystem::path&)>& convert) {
  convert("converted");
  CsrRows<float>("converted").for_each_chunk([](const auto&, Index) {});
}

std::filesystem::path as_file(std::istream& in) {
  std::ofstream("input", std::ios::binary) << in.rdbuf();
  return "input";
}

void read_settings(std::istream& in) {
  TopicModel<float> model;
  detail::read_topic_settings(in, model);
}

void read_symbols_both_ways(std::istream& in) {
  const std::filesystem::path file = as_file(in);
  examples::read_symbols(file, {.words = std::filesystem::file_size(file) % 2 == 0});
}

/// The first byte chooses the options.
void read_csv_somehow(std::istream& in) {
  const int bits = in.get();
  read_table<float>(in, {.separator = "\0\0, "[bits & 3],
                         .header = static_cast<Header>((bits >> 2 & 3) % 3),
                         .decimal = "\0\0.,"[bits >> 4 & 3],
                         .allow_missing = (bits & 64) != 0});
}

const auto& chosen_reader() {
  static const std::map<std::string, std::function<void(std::istream&)>> readers{
      {"corpus",
       [](std::istream& in) {
         std::filesystem::rename(as_file(in), "input.csv");
         examples::read_corpus("input.csv");
       }},
      {"csv", read_csv_somehow},
      {"dimacs", [](std::istream& in) { check_local_lemma(read_dimacs(in)); }},
      {"fasta", [](std::istream& in) { encode_alignment(read_fasta(in)); }},
      {"ldac", [](std::istream& in) { read_ldac<float>(in); }},
      {"mtx", [](std::istream& in) { read_matrix_market<float>(in); }},
      {"npy", [](std::istream& in) { read_npy_tensor<float>(in); }},
      {"npy_rows", [](std::istream& in) { NpyRows<float>(as_file(in)).for_each_chunk([](const auto&, Index) {}); }},
      {"network", [](std::istream& in) { examples::read_network(as_file(in), {0.1, 0.01}, {}); }},
      {"pairs", [](std::istream& in) { examples::read_pairs(as_file(in), {}); }},
      {"symbols", read_symbols_both_ways},
      {"topic_settings", read_settings},
      {"tns", [](std::istream& in) { read_tns<float>(in); }},
      {"uci", [](std::istream& in) { read_uci<float>(in); }},
      {"uci_rows",
       [](std::istream& in) { convert_and_read([&](const auto& folder) { convert_uci<float>(in, folder); }); }},
      {"vocabulary", [](std::istream& in) { read_vocabulary(in); }},
      {"word2vec", [](std::istream& in) { read_word2vec<float>(in); }}};
  const char* const name = std::getenv("LATENT_FUZZ");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return readers.at(name == nullptr ? "" : name);
}

}  // namespace
}  // namespace latent

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {  // NOLINT(readability-identifier-naming)
  std::istringstream stream(std::string(bytes, size));
  try {
    latent::chosen_reader()(stream);
  } catch (const latent::InvalidInput&) {
    return 0;
  }
  return 0;
}
