#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/local_lemma/check_local_lemma.hpp>

namespace latent {

struct ResamplingOptions {
  /// The most clauses to resample for one assignment. 0 means a million, and 100 for each clause.
  Index max_resamplings = 0;
  Run run = {};
  LATENT_FIELDS(max_resamplings, run);
};

/// `iterations` counts the clauses that were resampled, and `residual` the assignments that still violate one.
struct ResamplingReport : Report {
  LocalLemmaCheck condition = {};
  LATENT_FIELDS_AFTER(Report, condition);
};

struct Assignments {
  /// A row of 0 and 1 for each assignment. Column v is variable v + 1.
  Matrix<std::uint8_t> values = {};
  ResamplingReport report = {};
  LATENT_FIELDS(values, report);
};

/// One assignment that satisfies a formula, by resampling the variables of a violated clause until there is none
/// (Moser, Tardos 2010). It is not uniform among the solutions. `report.condition` says whether linear time is proved.
LATENT_LINKED Assignments find_assignment(const Cnf& formula, const ResamplingOptions& options = {});

/// `count` independent solutions, each exactly uniform among all, by partial rejection (Guo, Jerrum, Liu 2019). That
/// holds for any formula, if the status is `converged`. Only the time depends on `report.condition`.
LATENT_LINKED Assignments sample_assignments(const Cnf& formula, Index count, const ResamplingOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/local_lemma/detail/resample-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
