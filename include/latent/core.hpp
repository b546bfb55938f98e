#pragma once

#include <latent/core/cnf.hpp>
#include <latent/core/errors.hpp>
#include <latent/core/instruction_set.hpp>
#include <latent/core/random.hpp>
#include <latent/core/report.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/run.hpp>
#include <latent/core/shared_rows.hpp>
#include <latent/core/sparse_tensor.hpp>
#include <latent/core/team.hpp>
#include <latent/core/tensor.hpp>
#include <latent/core/tiles.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/core/types.hpp>
#include <latent/core/views.hpp>
#include <latent/core/workers.hpp>
