#pragma once

#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/embed_words.hpp>
#include <latent/topics/embed_words.hpp>
#include <latent/topics/word_embedding.hpp>

namespace latent::detail::erased {

template <Real S>
WordEmbedding embed_words(const SparseSource<S>& counts, Index k, const Run& run) {
  return with_workers(counts.team(), run, [&](const Workers& workers) {
    check_topic_count(counts, k);
    return detail::embed_words(workers, counts, summarize_corpus(workers, counts), k);
  });
}
LATENT_INSTANTIATE(embed_words);

}  // namespace latent::detail::erased
