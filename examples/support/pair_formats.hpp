#pragma once

#include <latent/io/text.hpp>

#include "support/pairs.hpp"

/// Lists of pairs that are not plain tables.
namespace examples {

/// MovieLens parts cells by ::, and NetworkX ends a line with the edge's attributes, as {'weight': 2}. This rewrites
/// those as tables, and sets the separator where the last line shows it.
latent::Text as_delimited(latent::Text text, latent::CsvOptions& options);

/// From Matrix Market. Rows and columns are named by their numbers, from 1.
PairList pairs_of_matrix(const latent::Text& text);

}  // namespace examples
