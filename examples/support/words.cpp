#include "support/words.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <latent/core/errors.hpp>
#include <memory>

namespace examples {

std::string normalize_text(std::string_view text, bool keep_case) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                                      UTF8PROC_IGNORE | (keep_case ? 0 : UTF8PROC_CASEFOLD));
  utf8proc_uint8_t* mapped = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped, options);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  latent::require(size >= 0, "this is not UTF-8 text; save it as UTF-8");
  return {mapped, mapped + size};
}

std::vector<std::string> split_words(std::string_view text) {
  const std::string normal = normalize_text(text, false);
  const auto* const folded = reinterpret_cast<const utf8proc_uint8_t*>(normal.c_str());
  const utf8proc_ssize_t size = std::ssize(normal);
  std::vector<std::string> words;
  utf8proc_ssize_t start = 0;
  int characters = 0;
  // The terminating zero ends the last word.
  for (utf8proc_ssize_t place = 0; place <= size;) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t bytes = utf8proc_iterate(folded + place, size + 1 - place, &character);
    const utf8proc_category_t category = utf8proc_category(character);
    const utf8proc_category_t last_allowed = characters == 0 ? UTF8PROC_CATEGORY_LO : UTF8PROC_CATEGORY_ND;
    if (UTF8PROC_CATEGORY_LU <= category && category <= last_allowed) {
      if (characters++ == 0) start = place;
    } else {
      if (characters > 1) words.emplace_back(folded + start, folded + place);
      characters = 0;
    }
    place += bytes;
  }
  return words;
}

std::vector<std::string> words_in_line(const latent::LineReader& reader) {
  try {
    return split_words(reader.rest());
  } catch (const latent::InvalidInput& error) {
    reader.fail(error.what());
  }
}

std::vector<std::string> english_stop_words() {
  return split_words(
      // Determiners and pronouns.
      "the an this that these those each every either neither some any all both few many much more most less least "
      "several other others another such same own no none me my mine myself we us our ours ourselves you your yours "
      "yourself yourselves he him his himself she her hers herself it its itself they them their theirs themselves one "
      "ones who whom whose which what whatever whoever someone anyone everyone something anything everything nothing "
      // Auxiliaries, and what is left of contractions.
      "be am is are was were been being have has had having do does did doing done can cannot could may might must "
      "shall should will would ought get gets got ll re ve don doesn didn isn aren wasn weren hasn haven hadn couldn "
      "shouldn wouldn "
      // Prepositions and conjunctions.
      "about above across after against along among around as at before behind below beside besides between beyond by "
      "down during except for from in inside into near of off on onto out outside over per since than through "
      "throughout till to toward towards under until up upon via with within without and or but nor so yet if unless "
      "because although though while whereas whether when whenever where wherever why how "
      // Adverbs and fillers.
      "not yes also too very quite rather just only even still already again ever never always often sometimes usually "
      "here there then now thus hence therefore however otherwise instead else perhaps almost enough indeed well etc "
      "eg ie see like use used uses using two first http https www com org html");
}

}  // namespace examples
