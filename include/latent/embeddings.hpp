#pragma once

#include <latent/embeddings/count_cooccurrences.hpp>
#include <latent/embeddings/files.hpp>
#include <latent/embeddings/fit_word_vectors.hpp>
#include <latent/embeddings/model.hpp>
#include <latent/embeddings/nearest_words.hpp>
