#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/hints.hpp>
#include <sstream>
#include <stdexcept>
#include <string>

namespace latent {

/// An argument or a file broke a rule. The message names it, its value and the rule.
class InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

namespace detail {

/// Messages are many and seldom made, so their common code is compiled once.
struct Message {
  LATENT_COLD Message() { text.imbue(std::locale::classic()); }
  LATENT_COLD ~Message() = default;

  std::ostringstream text;
};

}  // namespace detail

template <class... Parts>
LATENT_COLD std::string concat(const Parts&... parts) {
  detail::Message message;
  (message.text << ... << parts);
  return message.text.str();
}

template <class... Parts>
[[noreturn]] LATENT_COLD void reject(const Parts&... message) {
  throw InvalidInput(concat(message...));
}

template <class... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) reject(message...);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
