#include "support/shards.hpp"

#include <latent/io/csr_rows.hpp>
#include <latent/io/write_csr.hpp>

#include "support/input.hpp"
#include "support/matrix.hpp"

namespace examples {
namespace {

/// Converts a count file, and says whether its format leaves the number of words open.
bool convert_shard(const std::filesystem::path& file, const std::filesystem::path& folder, const CorpusOptions& options,
                   latent::Index words) {
  return stream_input(file, [&](std::istream& stream) {
    const std::string format = format_of(file, options);
    latent::require(format == "uci" || format == "ldac", "is ", format,
                    ", but a shard must be UCI, LDA-C or a folder of CSR arrays");
    format == "uci" ? latent::convert_uci<float>(stream, folder) : latent::convert_ldac<float>(stream, folder, words);
    return format == "ldac";
  });
}

std::vector<std::string> common_vocabulary(const std::vector<std::string>& inputs, const CorpusOptions& options) {
  std::vector<std::string> common;
  for (const std::string& input : inputs) {
    const std::vector<std::string> own = vocabulary_of(input, options);
    if (common.empty()) common = own;
    latent::require(own.empty() || own == common, input, ": has a vocabulary of its own, but shards must share one");
  }
  return common;
}

latent::Vector<latent::Index> shape_of(const std::filesystem::path& folder) {
  const latent::CsrRows<float> shard(folder);
  return latent::Vector<latent::Index>{{shard.rows(), shard.cols()}};
}

}  // namespace

bool is_csr_folder(const std::filesystem::path& path) {
  return std::filesystem::exists(path / "indptr.npy") || std::filesystem::exists(path / "indices.npy");
}

Corpus open_shards(const std::vector<std::string>& inputs, const std::filesystem::path& cache,
                   const CorpusOptions& options, const latent::Team& team) {
  using latent::Index;
  latent::require(!options.table.rearranges(), "--transpose, --columns and --ignore do not apply to shards");
  Corpus corpus{.vocabulary = common_vocabulary(inputs, options)};
  std::vector<std::filesystem::path> open_ended;
  for (Index i = 0; const std::filesystem::path input : inputs) {
    const bool is_mine = i++ % team.size() == team.rank();
    corpus.shards.push_back(is_csr_folder(input) ? input
                                                 : cache / (std::to_string(i) + "-" + input.filename().string()));
    for (const std::string& other : is_csr_folder(input) ? std::vector<std::string>() : inputs) {
      latent::require(
          std::filesystem::weakly_canonical(other) != std::filesystem::weakly_canonical(corpus.shards.back()), other,
          ": is an input, and would be replaced; choose another --cache");
    }
    if (is_mine && !is_csr_folder(input) &&
        convert_shard(input, corpus.shards.back(), options, std::ssize(corpus.vocabulary)))
      open_ended.push_back(corpus.shards.back());
  }
  team.wait();

  Index words = std::ssize(corpus.vocabulary);
  for (const std::filesystem::path& shard : corpus.shards)
    words = corpus.vocabulary.empty() ? std::max(words, shape_of(shard)[1]) : words;
  for (const std::filesystem::path& shard : open_ended)
    latent::write_npy(shard / "shape.npy", latent::Vector<Index>{{shape_of(shard)[0], words}});
  team.wait();

  for (Index i = 0; i < std::ssize(inputs); ++i) {
    const Index own = shape_of(corpus.shards[i])[1];
    latent::require(own == words, inputs[i], ": has ", own, " words, but ",
                    corpus.vocabulary.empty() ? "another shard" : "the vocabulary", " has ", words);
  }
  if (corpus.vocabulary.empty() && words > options.known_words) {
    std::uintmax_t bytes = 0;
    for (const std::filesystem::path& shard : corpus.shards) bytes += std::filesystem::file_size(shard / "indices.npy");
    latent::naming_file(inputs[0], [&] { check_extent(words, static_cast<Index>(bytes / sizeof(int))); });
  }
  corpus.counts.resize(0, words);
  return corpus;
}

SharedCounts share_out(const Corpus& corpus, latent::Index memory, const std::shared_ptr<const latent::Team>& team) {
  if (!corpus.shards.empty()) {
    return {latent::CsrRows<float>(corpus.shards, {memory, team->rank(), team->size(), corpus.counts.cols()}), team};
  }
  const auto edge = [&](latent::Index rank) { return corpus.counts.rows() * rank / team->size(); };
  const latent::Range mine{edge(team->rank()), edge(team->rank() + 1)};
  return {latent::MemoryRows(latent::rows_of(corpus.counts).view().middleRows(mine.begin, mine.size())), team};
}

}  // namespace examples
