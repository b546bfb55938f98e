#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/topics/coherence.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/top_words.hpp>
#include <set>
#include <vector>

namespace latent {

namespace detail {

/// Row j count + a, column b <= a: the documents that hold both word a and word b of list j. The last row starts with
/// the number of documents.
template <Real S>
Matrix<double> count_word_pairs(const Workers& workers, const SparseSource<S>& counts,
                                const std::vector<std::vector<Index>>& lists) {
  const Index count = std::ssize(lists.front());
  const Index slot_count = std::ssize(lists) * count;
  std::vector<std::vector<Index>> slots_of(counts.cols());
  for (Index slot = 0; slot < slot_count; ++slot) slots_of[lists[slot / count][slot % count]].push_back(slot);

  Matrix<double> together = Matrix<double>::Zero(slot_count + 1, count);
  counts.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
    check_entries(workers, "counts", chunk, Sign::nonnegative, first);
    together.topRows(slot_count) += workers.sum_blocks(chunk.rows(), 1024, [&](Range rows) {
      Matrix<double> part = Matrix<double>::Zero(slot_count, count);
      std::vector<Index> slots;
      for (Index i = rows.begin; i < rows.end; ++i) {
        const auto [words, values, size] = chunk.row(i);
        slots.clear();
        for (Index e = 0; e < size; ++e) {
          if (values[e] > 0) slots.insert(slots.end(), slots_of[words[e]].begin(), slots_of[words[e]].end());
        }
        std::sort(slots.begin(), slots.end());
        for (Index a = 0; a < std::ssize(slots); ++a) {
          for (Index b = a; b >= 0 && slots[b] / count == slots[a] / count; --b) ++part(slots[a], slots[b] % count);
        }
      }
      return part;
    });
  });
  together(slot_count, 0) = static_cast<double>(counts.rows());
  team_of(counts).sum(together);
  return together;
}

inline double npmi(double joint, double first, double second) {
  if (joint == 0) return -1;
  return joint == 1 ? 0 : std::log(joint / (first * second)) / -std::log(joint);
}

}  // namespace detail

template <Real S>
double topic_diversity(const TopicModel<S>& model, Index count) {
  std::set<Index> different;
  double listed = 0;
  for (const std::vector<Index>& words : top_words(model, count)) {
    different.insert(words.begin(), words.end());
    listed += static_cast<double>(words.size());
  }
  return static_cast<double>(different.size()) / listed;
}
LATENT_INSTANTIATE(topic_diversity);

namespace detail::erased {

template <Real S>
Vector<double> topic_npmi(const TopicModel<S>& model, const SparseSource<S>& counts, Index count, const Run& run) {
  return with_workers(counts.team(), run, [&](const Workers& workers) -> Vector<double> {
    check_not_empty("counts", counts);
    check_columns("counts", counts.cols(), "the topics", model.topics.cols());
    check_at_least("count", count, Index{2});
    const std::vector<std::vector<Index>> lists = top_words(model, count);
    count = std::ssize(lists.front());

    Matrix<double> shares = count_word_pairs(workers, counts, lists);
    shares /= shares(shares.rows() - 1, 0);
    Vector<double> scores = Vector<double>::Zero(model.topics.rows());
    for (Index j = 0; j < scores.size(); ++j) {
      const auto p = shares.middleRows(j * count, count);
      for (Index a = 0; a < count; ++a) {
        for (Index b = 0; b < a; ++b) scores[j] += npmi(p(a, b), p(a, a), p(b, b));
      }
    }
    return scores / std::max<Index>(1, count * (count - 1) / 2);
  });
}
LATENT_INSTANTIATE(topic_npmi);

}  // namespace detail::erased
}  // namespace latent
