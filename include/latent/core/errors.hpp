#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <initializer_list>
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

/// A part of a message, with its type hidden: messages are many and seldom made, so they share their code.
struct MessagePart {
  template <class T>
  MessagePart(const T& part) : value(&part), write(&write_as<T>) {}   // NOLINT(google-explicit-constructor)
  MessagePart(const char* text) : value(text), write(&write_text) {}  // NOLINT(google-explicit-constructor)

  const void* value;
  void (*write)(std::ostream&, const void*);

 private:
  template <class T>
  static void write_as(std::ostream& out, const void* part) {
    out << *static_cast<const T*>(part);
  }
  static void write_text(std::ostream& out, const void* text) { out << static_cast<const char*>(text); }
};

LATENT_COLD inline std::string message_of(std::initializer_list<MessagePart> parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  for (const MessagePart& part : parts) part.write(text, part.value);
  return text.str();
}

[[noreturn]] LATENT_COLD inline void reject_with(std::initializer_list<MessagePart> parts) {
  throw InvalidInput(message_of(parts));
}

}  // namespace detail

/// Text and numbers one after another, whatever the locale.
template <class... Parts>
LATENT_COLD std::string concat(const Parts&... parts) {
  return detail::message_of({parts...});
}

/// Throws `InvalidInput` with these parts as its message.
template <class... Parts>
[[noreturn]] LATENT_COLD void reject(const Parts&... message) {
  detail::reject_with({message...});
}

template <class... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) reject(message...);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
