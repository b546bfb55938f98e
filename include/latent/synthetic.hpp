#pragma once

#include <latent/synthetic/planted_cp.hpp>
#include <latent/synthetic/planted_dictionary.hpp>
#include <latent/synthetic/planted_formula.hpp>
#include <latent/synthetic/planted_graph.hpp>
#include <latent/synthetic/planted_network.hpp>
#include <latent/synthetic/planted_outliers.hpp>
#include <latent/synthetic/planted_separable.hpp>
#include <latent/synthetic/planted_sources.hpp>
#include <latent/synthetic/planted_topics.hpp>
