#pragma once

#include <filesystem>
#include <latent/core/shared_rows.hpp>
#include <memory>
#include <string>
#include <vector>

#include "support/corpus.hpp"

namespace examples {

using SharedCounts = latent::SharedRows<latent::SparseView<float>>;

bool is_csr_folder(const std::filesystem::path& path);

/// A corpus that stays on disk. UCI and LDA-C files are converted into `cache`, each by one member of the team.
Corpus open_shards(const std::vector<std::string>& inputs, const std::filesystem::path& cache,
                   const CorpusOptions& options, const latent::Team& team);

/// This member's equal part of the documents. The corpus must outlive it.
SharedCounts share_out(const Corpus& corpus, latent::Index memory, const std::shared_ptr<const latent::Team>& team);

}  // namespace examples
