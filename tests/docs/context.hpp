#pragma once

// All that the docs' code blocks take for granted.
#include <iostream>
#if __has_include(<mpi.h>)
#include <mpi.h>
#endif

// The headers must bear the macros of <windows.h>, and leave them standing.
#define near
#define far
#define small char
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))

#include <latent/communities.hpp>
#include <latent/completion.hpp>
#include <latent/dictionary.hpp>
#include <latent/embeddings.hpp>
#include <latent/io.hpp>
#include <latent/layered.hpp>
#include <latent/linalg.hpp>
#include <latent/local_lemma.hpp>
#include <latent/metrics.hpp>
#include <latent/moments.hpp>
#include <latent/nmf.hpp>
#include <latent/noisy_or.hpp>
#include <latent/probability.hpp>
#include <latent/robust.hpp>
#include <latent/sos.hpp>
#include <latent/superresolution.hpp>
#include <latent/synthetic.hpp>
#include <latent/tensor.hpp>
#include <latent/topics.hpp>
#include <latent/trees.hpp>
#if __has_include(<mpi.h>)
#include <latent/mpi.hpp>
#endif

#if !defined(near) || !defined(far) || !defined(small) || !defined(min) || !defined(max)
#error "a macro was not restored"
#endif
#undef near
#undef far
#undef small
#undef min
#undef max

extern latent::Index d, k, n, row, column;
extern latent::Vector<double> leaks, priors, samples, their_weights, values;
extern latent::Matrix<double> M2, X, image, image_with_nan_in_its_gaps, new_X, new_rows, some_rows;
extern latent::Matrix<latent::Index> indices;
extern latent::SparseMatrix<double> adjacency, cases, counts, new_counts, observed, weights;
extern latent::Shape shape;
extern latent::Tensor<double> M3, T;
extern std::vector<std::string> new_words, words;
extern latent::TopicModel<double> model;
extern latent::MomentAccumulator another_accumulator;
extern latent::NoisyOr<double> net;
extern latent::Evidence evidence;
latent::Matrix<double> apply_to(const latent::Matrix<double>& block);
void use(latent::Index, double, std::optional<double>);
