// Models of counts, graphs and other matrices that may be sparse.
#include <latent/communities.hpp>
#include <latent/completion.hpp>
#include <latent/embeddings.hpp>
#include <latent/layered.hpp>
#include <latent/nmf.hpp>
#include <latent/probability.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics.hpp>

#include "def.hpp"

namespace bindings {
namespace {

using namespace latent;
using Indices = std::vector<Index>;

/// model.predict at each row and column.
constexpr auto predict_entries = [](const auto& model, const Indices& rows, const Indices& columns) {
  Vector<decltype(model.predict(0, 0))> values(rows.size());
  require(rows.size() == columns.size(), "there must be as many rows as columns");
  std::ranges::transform(rows, columns, values.data(), [&](Index i, Index j) { return model.predict(i, j); });
  return values;
};

void bind_topics() {
  using Topics = Model<TopicModel>;
  LATENT_DEF(fit_topics, "counts, k, options", DenseOrSparse, Index, TopicOptions);
  LATENT_DEF(fit_moment_topics, "counts, k, options", DenseOrSparse, Index, MomentTopicOptions);
  LATENT_DEF(polish_topics, "counts, start, options", DenseOrSparse, Topics, TopicPolishOptions);
  LATENT_DEF(refit_topics, "previous, counts, vocabulary, options", Topics, DenseOrSparse, std::vector<std::string>,
             TopicPolishOptions);
  LATENT_DEF(infer_proportions, "model, counts, options", Topics, DenseOrSparse, InferenceOptions);
  LATENT_DEF(top_words, "model, count=10, ranking='probability'", Topics, Index, Ranking);
  LATENT_DEF(topic_correlations, "model, counts, run", Topics, DenseOrSparse, Run);
  LATENT_DEF(topic_npmi, "model, counts, count=10, run", Topics, DenseOrSparse, Index, Run);
  LATENT_DEF(topic_diversity, "model, count=10", Topics, Index);
  LATENT_DEF(hold_out, "counts, period=10", DenseOrSparse, Index);
  LATENT_DEF(held_out_perplexity, "model, training, held_out, run", Topics, Csr, Csr, Run);
  LATENT_DEF(score_topics, "model, training, held_out, run", Topics, Csr, Csr, Run);
  LATENT_DEF(compare_topic_counts, "training, held_out, ks, options", Csr, Csr, Indices, TopicOptions);
  LATENT_DEF(embed_words, "counts, k, run", DenseOrSparse, Index, Run);
  LATENT_DEF(find_anchors, "embedding, k, options", Held<WordEmbedding>, Index, AnchorOptions);
  LATENT_DEF(recover_topics, "embedding, corners, run", Held<WordEmbedding>, Held<Vertices<double>>, Run);
  LATENT_DEF(planted_topics, "options", PlantedTopicsOptions);
}

void bind_factorisations() {
  LATENT_DEF(separable_nmf, "x, k, options", DenseOrSparse, Index, NmfOptions);
  LATENT_DEF(polish_nmf, "x, start, options", DenseOrSparse, Model<NmfModel>, NmfPolishOptions);
  LATENT_DEF(infer_weights, "model, x, run", Model<NmfModel>, DenseOrSparse, Run);
  LATENT_DEF(successive_projection, "x, k, options", DenseOrSparse, Index, ProjectionOptions);
  LATENT_DEF(snpa, "x, k, run", DenseOrSparse, Index, Run);

  LATENT_DEF(complete_matrix, "observed, rank, options", DenseOrSparse, Index, CompletionOptions);
  LATENT_DEF(complete_one_bit, "observed, rank, options", DenseOrSparse, Index, CompletionOptions);
  LATENT_DEF(complete_nuclear, "observed, penalty, options", DenseOrSparse, double, NuclearOptions);
  LATENT_DEF(complete_tensor, "observed, rank, options", ListedTensor, Index, TensorCompletionOptions);
  LATENT_DEF(complete_rows, "model, observed, run", Model<CompletedMatrix>, DenseOrSparse, Run);
  LATENT_DEF(top_columns, "model, row, count, known=None", Model<CompletedMatrix>, Index, Index, Indices);
  def<Model<CompletedMatrix>, Indices, Indices>("CompletedMatrix.predict", "self, row, column", predict_entries);

  LATENT_DEF(fit_probability_matrix, "counts, rank, options", DenseOrSparse, Index, ProbabilityOptions);
  def<Model<ProbabilityMatrix>, Indices, Indices>("ProbabilityMatrix.predict", "self, row, column", predict_entries);

  LATENT_DEF(count_cooccurrences, "sentences, words, options", Sequences, Index, CooccurrenceOptions);
  LATENT_DEF(fit_word_vectors, "cooccurrences, dimension, options", DenseOrSparse, Index, WordVectorOptions);
  LATENT_DEF(nearest_words, "model, word, count=10", Model<WordVectors>, Index, Index);
  LATENT_DEF(complete_analogy, "model, a, b, c, count=10", Model<WordVectors>, Index, Index, Index, Index);
}

void bind_graphs() {
  LATENT_DEF(fit_communities, "adjacency, k, options", DenseOrSparse, Index, CommunityOptions);
  LATENT_DEF(fit_memberships, "adjacency, k, options", DenseOrSparse, Index, MembershipOptions);
  LATENT_DEF(suggest_communities, "adjacency, max_k=50, run", DenseOrSparse, Index, Run);

  LATENT_DEF(fit_layered_net, "x, layers, options", DenseOrSparse, Index, LayeredOptions);
  LATENT_DEF(infer_layers, "net, x, run", Held<LayeredNet>, DenseOrSparse, Run);
  LATENT_DEF(sample, "model, n, run", Held<LayeredNet>, Index, Run);
}

}  // namespace

void bind_counts() {
  bind_topics();
  bind_factorisations();
  bind_graphs();
}

}  // namespace bindings
