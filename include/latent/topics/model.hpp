#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <string>
#include <vector>

namespace latent {

/// Pseudo-counts.
struct TopicPriors {
  /// For each topic in each document.
  double alpha = 0.1;
  /// For each word in each topic.
  double beta = 0.03;
  /// More for the last topic, per token of the document. If positive, that topic is a background: it soaks up the words
  /// that all documents use, which keeps them out of the others.
  double background = 0;
  LATENT_FIELDS(alpha, beta, background);
};

/// `iterations` counts the polish's passes, and `residual` is the share of tokens that changed topic in the last one.
struct TopicReport : Report {
  /// The top eigenvalues of the scaled co-occurrence matrix: one for each topic, and an estimate of the next.
  Vector<double> eigenvalues = {};
  /// About the largest eigenvalue that sampling noise alone would give.
  double noise_floor = 0;
  /// How many of the first k eigenvalues are above the floor: the most topics that the corpus supports.
  Index rank = 0;
  LATENT_FIELDS_AFTER(Report, eigenvalues, noise_floor, rank);
};

/// Only `topics` is needed to use a model; the other members may be left empty.
template <Real S>
struct TopicModel {
  /// k x V; row j is topic j's distribution over the words. A word that the corpus never used has probability 0.
  Matrix<S> topics = {};
  /// The word that each topic grew from; for a background topic, the commonest word that anchors no other.
  std::vector<Index> anchors = {};
  /// Each topic's share of the corpus's tokens.
  Vector<S> weights = {};
  TopicPriors priors = {};
  /// The V words. Set it to have them saved with the model and matched by `refit_topics`.
  std::vector<std::string> vocabulary = {};
  TopicReport report = {};
  LATENT_FIELDS(topics, anchors, weights, priors, vocabulary, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
