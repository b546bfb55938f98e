#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/errors.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/types.hpp>
#include <string>

namespace latent {

/// A column, or a run of lines, that was not taken as data. Both count from 1.
struct SetAside {
  bool is_column = false;
  Index first = 0;
  Index last = 0;
  /// The heading, or the first line, as `excerpt` gives it.
  std::string text = {};
  std::string reason = {};
  LATENT_FIELDS(is_column, first, last, text, reason);
};

/// As `line 1 ("Survey"): above the table`.
inline std::string to_string(const SetAside& part) {
  return concat(part.is_column ? "column " : "line ", part.first,
                part.last > part.first ? concat(" to ", part.last) : "",
                part.text.empty() ? "" : " (" + part.text + ")", ": ", part.reason);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
