#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <cstdint>
#include <latent/core/detail/hints.hpp>
#include <latent/core/errors.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/types.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace latent {

/// Ordered from best to worst.
enum class Status : std::uint8_t { converged, iteration_limit, assumption_violated, cancelled };

constexpr std::string_view to_string(Status status) {
  switch (status) {
    case Status::converged: return "converged";
    case Status::iteration_limit: return "iteration_limit";
    case Status::assumption_violated: return "assumption_violated";
    case Status::cancelled: return "cancelled";
  }
  return {};
}

/// What a fit can find in its data.
enum class FindingCode : std::uint8_t {
  /// The data holds more components than were asked for.
  too_few_components,
  /// Some components stand for nothing but noise, or for the same thing.
  too_many_components,
  /// There are too few rows or entries to determine the answer.
  too_little_data,
  /// The data shows no more structure than chance would.
  no_structure,
  /// A component has shrunk onto a point, a line or a plane.
  collapsed,
  /// Other answers fit as well.
  not_unique,
  /// There are more outliers, or heavier tails, than were allowed for.
  outliers,
  /// The data departs from the model in another way.
  misfit
};

struct Finding {
  FindingCode code = FindingCode::misfit;
  /// The cause, and what to try.
  std::string message = {};
  /// Those that it concerns. If empty, the whole model.
  std::vector<Index> components = {};
  /// The answer is still the best fit, and useful. A note leaves the status as it is.
  bool is_note = false;
  LATENT_FIELDS(code, message, components, is_note);
};

/// How a fit went. Each method derives a report that adds its own evidence, and says what `residual` measures.
struct Report {
  /// The worst of `stopped` and the findings.
  Status status = Status::converged;
  /// What gave the status, and what to try. If that is `converged`, the first note.
  std::string message = {};
  Index iterations = 0;
  /// Times that the data was read.
  Index passes = 0;
  double residual = 0;
  /// Why the iteration ended, whatever was found: `converged`, `iteration_limit` or `cancelled`.
  Status stopped = Status::converged;
  std::string stop_message = {};
  /// At most one objection and one note of each code.
  std::vector<Finding> findings = {};
  LATENT_FIELDS(status, message, iterations, passes, residual, stopped, stop_message, findings);

  [[nodiscard]] bool has(FindingCode code) const {
    return std::ranges::find(findings, code, &Finding::code) != findings.end();
  }

  /// Records a reason not to use the answer as it is. Of several with one code, the first gives the message.
  template <class... Parts>
  Finding& flag(FindingCode code, const Parts&... cause) {
    return add({code, concat(cause...)});
  }

  template <class... Parts>
  Finding& note(FindingCode code, const Parts&... cause) {
    return add({code, concat(cause...), {}, true});
  }

  /// Records an early end, unless one at least as bad is known.
  template <class... Parts>
  void stop(Status reason, const Parts&... cause) {
    if (reason > stopped) end_like({.stopped = reason, .stop_message = concat(cause...)});
  }

  /// Takes the end of a later run in place of its own.
  LATENT_APART void end_like(const Report& run) {
    stopped = run.stopped;
    stop_message = run.stop_message;
    conclude();
  }

  /// Adds a stage's passes, end and findings to those of the whole fit.
  LATENT_APART void absorb(const Report& stage) {
    passes += stage.passes;
    stop(stage.stopped, stage.stop_message);
    for (const Finding& finding : stage.findings) add(finding);
  }

  /// For a stage whose doubts do not matter to the whole fit.
  void forget_findings() {
    findings.clear();
    conclude();
  }

 private:
  LATENT_APART Finding& add(Finding finding) {
    for (Finding& known : findings) {
      if (known.code == finding.code && known.is_note == finding.is_note) return known;
    }
    findings.push_back(std::move(finding));
    conclude();
    return findings.back();
  }

  LATENT_APART void conclude() {
    status = stopped;
    message = stop_message;
    for (const Finding& finding : findings) {
      if (finding.is_note ? !message.empty() : status >= Status::assumption_violated) continue;
      if (!finding.is_note) status = Status::assumption_violated;
      message = finding.message;
    }
  }
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
