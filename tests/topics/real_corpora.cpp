#ifdef LATENT_TEST_ZLIB

#include <latent/io.hpp>

#include "support/gunzip.hpp"
#include "support/testing.hpp"
#include "topics/fixtures.hpp"

namespace latent {
namespace {

SparseMatrix<float> read_gzipped_corpus(const std::filesystem::path& path) {
  std::stringstream text = gunzipped(path);
  return path.stem().extension() == ".ldac" ? read_ldac<float>(text) : read_uci<float>(text);
}

TEST_CASE("Real corpora reach MALLET's quality", "[.data]") {
  // MALLET 2.0.8's medians over three seeds, after 1,000 sweeps with optimised priors.
  const std::array<std::pair<std::string, TopicScores>, 3> targets{{{"ap.ldac.gz", {0.235, 0.80, 2383}},
                                                                    {"docword.nips.txt.gz", {0.120, 0.61, 1554}},
                                                                    {"docword.foldoc.txt.gz", {0.222, 0.70, 1244}}}};
  for (const auto& [file, mallet] : targets) {
    INFO(file);
    const CorpusSplit<float> split = hold_out(read_gzipped_corpus(data_file("text/" + file)));
    std::array<std::array<double, 3>, 3> runs{};
    for (int seed = 0; seed < 3; ++seed) {
      const TopicModel<float> model = fit_topics(split.training, 50, {.run = {.seed = seed}});
      CHECK(model.report.status == Status::converged);
      const TopicScores scores = score_topics(model, split.training, split.held_out);
      runs[0][seed] = scores.npmi;
      runs[1][seed] = scores.diversity;
      runs[2][seed] = scores.perplexity;
    }
    for (auto& seeds : runs) std::sort(seeds.begin(), seeds.end());
    CHECK(runs[0][1] >= mallet.npmi - 0.005);
    CHECK(runs[1][1] >= mallet.diversity - 0.05);
    CHECK(runs[2][1] <= 1.02 * mallet.perplexity);
  }
}

}  // namespace
}  // namespace latent

#endif
