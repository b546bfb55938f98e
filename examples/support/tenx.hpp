#pragma once

#include <filesystem>

#include "support/matrix.hpp"

namespace examples {

/// Whether it holds a matrix.mtx, as 10x Genomics' programs write it.
bool is_10x_folder(const std::filesystem::path& path);

/// Its counts as cells x genes, with the barcodes and the genes' symbols.
MatrixFile read_10x(const std::filesystem::path& folder);

}  // namespace examples
