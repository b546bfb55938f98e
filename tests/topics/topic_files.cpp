#include <latent/topics.hpp>

#include "support/testing.hpp"
#include "topics/fixtures.hpp"

namespace latent {
namespace {

TEST_CASE("A saved model comes back whole") {
  const ScratchFolder folder;
  TopicModel<double> model = fit_topics(small_corpus(60).counts, 7, {.alpha = 0.07, .max_iterations = 3});
  model.vocabulary = numbered_words(120);
  model.priors.background = 1.0 / 3;
  save_topics(folder / "model", model);

  const TopicModel<double> loaded = load_topics<double>(folder / "model");
  CHECK(loaded.topics == model.topics);
  CHECK(loaded.weights == model.weights);
  CHECK(loaded.anchors == model.anchors);
  CHECK(loaded.vocabulary == model.vocabulary);
  CHECK(
      (loaded.priors.alpha == 0.07 && loaded.priors.beta == model.priors.beta && loaded.priors.background == 1.0 / 3));
  CHECK(loaded.report.status == Status::assumption_violated);
  CHECK(loaded.report.message == model.report.message);
  CHECK(loaded.report.eigenvalues == model.report.eigenvalues);
  CHECK(max_difference(load_topics<float>(folder / "model").topics, model.topics) < 1e-8);
}

TEST_CASE("A model in format 1 opens") {
  const TopicModel<double> model = load_topics<double>(std::filesystem::path(LATENT_TEST_FOLDER) / "topics/format_1");
  CHECK(model.topics == Matrix<double>{{0.5, 0.25, 0.25}, {0, 0.125, 0.875}});
  CHECK(model.vocabulary == std::vector<std::string>{"café", "new york", "tea"});
  CHECK(model.anchors == std::vector<Index>{0, 2});
  CHECK(model.weights == Eigen::Vector2d(0.75, 0.25));
  CHECK((model.priors.alpha == 0.2 && model.priors.beta == 0.01 && model.priors.background == 0.06));
  CHECK(model.report.status == Status::iteration_limit);
}

TEST_CASE("A failed save keeps the old model, and mixed or damaged files are refused") {
  const ScratchFolder folder;
  TopicModel<double> model{.topics = Matrix<double>{{0.5, 0.5}}, .vocabulary = {"a", "b"}};
  save_topics(folder / "", model);
  model.vocabulary[1] = "two\nlines";
  CHECK_REJECTS("one line", save_topics(folder / "", model));
  CHECK(load_topics<double>(folder / "").vocabulary[1] == "b");
  CHECK(folder.file_count() == 3);

  std::ofstream(folder / "vocabulary.txt") << "b\na\n";
  CHECK_REJECTS("not the ones saved", load_topics<double>(folder / ""));
  std::ofstream(folder / "vocabulary.txt") << "a\n";
  CHECK_REJECTS("vocabulary has 1 entries", load_topics<double>(folder / ""));
  std::ofstream(folder / "model.txt") << "latent-topics 2\n";
  CHECK_REJECTS("later release", load_topics<double>(folder / ""));
  CHECK_REJECTS("model.txt: cannot be opened", load_topics<double>(folder / "missing"));
}

}  // namespace
}  // namespace latent
