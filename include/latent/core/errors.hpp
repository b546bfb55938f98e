#pragma once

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

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void reject(const Parts&... message) {
  throw InvalidInput(concat(message...));
}

template <class... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) reject(message...);
}

}  // namespace detail
}  // namespace latent
