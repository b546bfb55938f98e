#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <latent/core/types.hpp>
#include <latent/io/detail/scan_decimal.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/text.hpp>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What one cell of a table spells.
namespace latent::detail::csv {

/// A `doubtful` number's mark may as well separate thousands, as in 1,234. An `id` is too long for a double. A `figure`
/// is meant as a number but is none, as 12% or 1:23.
enum class Form : std::uint8_t {
  whole,
  id,
  point,
  comma,
  doubtful_point,
  doubtful_comma,
  date,
  time,
  figure,
  name,
  missing,
  empty
};
using Forms = std::initializer_list<Form>;

/// How many cells of each form a column has.
struct Tally {
  std::array<Index, 12> counts{};

  void add(Form form, Index weight = 1) { counts[static_cast<int>(form)] += weight; }
  [[nodiscard]] Index operator()(Forms forms) const {
    Index sum = 0;
    for (const Form form : forms) sum += counts[static_cast<int>(form)];
    return sum;
  }
  [[nodiscard]] Index decimals() const {
    return (*this)({Form::point, Form::comma, Form::doubtful_point, Form::doubtful_comma});
  }
  [[nodiscard]] Index numbers() const { return decimals() + (*this)({Form::whole, Form::id}); }
};

struct Value {
  Form form = Form::empty;
  double number = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] bool is_number() const { return form < Form::date; }
};

struct Cell {
  std::string_view text = {};
  /// What comes before a quote inside it, or 0 if it is not quoted.
  char escape = 0;
  Value value = {};

  [[nodiscard]] std::string unquoted() const {
    std::string plain(text);
    if (escape == 0) return plain;
    plain.clear();
    for (std::size_t i = 0; i < text.size(); ++i)
      plain += text[i] == escape && text.substr(i + 1).starts_with('"') ? text[++i] : text[i];
    return plain;
  }
};

/// A line, or several if a quoted cell runs over them.
struct Record {
  std::string_view text = {};
  Index line = 0;
  std::vector<Cell> cells = {};

  [[nodiscard]] Index size() const { return std::ssize(cells); }
  [[nodiscard]] Index filled() const {
    return std::ranges::count_if(cells, [](const Cell& cell) { return !cell.text.empty(); });
  }
};

/// Where a row of data starts, and its values.
struct Row {
  const char* start = nullptr;
  const double* values = nullptr;
  Index line = 0;
};

inline constexpr std::string_view digits = "0123456789";

/// In UTF-8, the signs of currencies and arithmetic start with C2, E2 or EF.
inline bool is_letter(unsigned char c) {
  return ('a' <= (c | 32U) && (c | 32U) <= 'z') || (c > 0xC2 && c != 0xE2 && c != 0xEF);
}

/// Parses the number that starts at `first`, with a decimal point where the file had `mark`. Returns its end, or null.
LATENT_INLINE inline const char* scan_number(const char* first, const char* last, char mark, Value& value) {
  const Decimal decimal = scan_decimal(first, last);
  if (decimal.end == nullptr) return nullptr;
  // By arithmetic, since a first digit of 0 comes at random too.
  const int doubt = 2 * (static_cast<int>(decimal.places == 3) & static_cast<int>(decimal.could_be_grouped));
  const Form marked = static_cast<Form>(static_cast<int>(mark == ',' ? Form::comma : Form::point) + doubt);
  value = {decimal.places >= 0 ? marked : decimal.is_long ? Form::id : Form::whole, decimal.number};
  return decimal.end;
}

inline std::optional<Value> parse_number(std::string_view text, char mark) {
  Value value;
  const char* const last = text.data() + text.size();
  return !text.empty() && scan_number(text.data(), last, mark, value) == last ? std::optional(value) : std::nullopt;
}

/// The same with a decimal comma; or with this `decimal` mark, and the other one before each group of three digits.
inline std::optional<Value> parse_marked_number(std::string_view text, char decimal) {
  const char mark = decimal == 0 ? ',' : decimal;
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool separates = text[i] == (mark == ',' ? '.' : ',');
    if (!separates) plain += text[i] == mark ? '.' : text[i];
    if (separates && (decimal == 0 || i == 0 || text.starts_with('0') || plain.find('.') != std::string::npos ||
                      std::min(text.find_first_not_of(digits, i + 1), text.size()) != i + 4))
      return {};
  }
  return parse_number(plain, mark);
}

/// Two or three numbers between marks, as in 12:30 or 2024-01-31.
inline std::optional<std::array<double, 3>> parse_triple(std::string_view text, char mark, double default_third) {
  const std::size_t a = text.find(mark);
  const std::size_t b = text.find(mark, a + 1);
  const auto first = parse<unsigned>(text.substr(0, a));
  const auto second = parse<unsigned>(text.substr(a + 1, b - a - 1));
  const auto third = b == std::string_view::npos ? default_third : parse<double>(text.substr(b + 1));
  if (a == std::string_view::npos || !first || !second || !third) return {};
  return std::array<double, 3>{1.0 * *first, 1.0 * *second, *third};
}

inline std::optional<double> parse_time(std::string_view text) {
  const auto time = parse_triple(text, ':', 0);
  if (!time || !((*time)[2] >= 0 && (*time)[2] < 61)) return {};
  return ((*time)[0] + ((*time)[1] + (*time)[2] / 60) / 60) / 24;
}

/// As 2024-01, 2024/01/31, 31.01.2024 or 2024-01-31T12:00:00+01:00. With slashes, the order of 1/2/2024 is not known.
inline std::optional<double> parse_date(std::string_view text) {
  const std::string_view day = text.substr(0, text.find_first_of(" T"));
  const bool year_first = day.size() > 4 && (day[4] == '-' || day[4] == '/');
  const auto fields = parse_triple(day, year_first ? day[4] : '.', 1);
  if (!fields) return {};
  auto [year, month, date] = *fields;
  if (!year_first) std::swap(year, date);
  if (!(1000 <= year && year <= 9999 && 1 <= month && month <= 12 && 1 <= date && date <= 31)) return {};
  const std::chrono::sys_days start =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(date);
  const std::string_view rest = trim(text.substr(day.size()), " TZUC");
  const std::size_t sign = rest.find_first_of("+-");
  const auto time = rest.empty() ? 0 : parse_time(rest.substr(0, sign));
  const std::string offset(sign == std::string_view::npos ? "00" : rest.substr(sign + 1));
  const auto zone = parse_time(
      offset.size() == 5 ? offset : offset.substr(0, 2) + ':' + (offset.size() > 2 ? offset.substr(2) : "0"));
  if (!time || !zone) return {};
  return static_cast<double>(start.time_since_epoch().count()) + *time -
         (*zone != 0 && rest[sign] == '-' ? -*zone : *zone);
}

/// Digits with no letter, as $5 but not 18-24, #1 or 10.0.0.1; or with a short unit, as 5 g or 5mg but not 1st or 3A.
inline bool is_figure(std::string_view text) {
  const std::string_view head(text.begin(), std::ranges::find_if(text, is_letter));
  const std::string unit(text.substr(head.size()));
  const std::size_t first = head.find_first_of(digits);
  if (first == std::string_view::npos) return text.starts_with("\xEF\xBC") && unit.empty();  // full-width digits
  const std::string_view core = head.substr(first, head.find_last_of(digits) + 1 - first);
  if (core.find_first_of("-+/_") != std::string_view::npos || head.find_first_of("\"#") != std::string_view::npos ||
      (std::ranges::count(core, '.') > 1 && !parse_marked_number(core, ',')))
    return false;
  const bool is_word = unit.size() > 4 || unit.find_first_of(digits) != std::string::npos || unit == "st" ||
                       unit == "nd" || unit == "rd" || unit == "th";
  return unit.empty() || (!is_word && (head.back() == ' ' || core.find_first_of(".,") != std::string_view::npos ||
                                       (unit.size() == 2 && head.back() == core.back())));
}

inline Value parse_cell(std::string_view text, char decimal) {
  if (text.empty()) return {};
  if (text.size() > 8 && is_letter(text[0])) return {Form::name};  // too long for NaN, infinity and the like
  if (const auto number = decimal == ',' ? std::nullopt : parse_number(text, '.')) return *number;
  if (is_missing(text)) return {Form::missing};
  if (const auto odd = text.size() <= 9 ? parse<double>(text) : std::nullopt; odd && !std::isfinite(*odd))
    return {std::isnan(*odd) ? Form::missing : Form::figure};
  if (is_letter(text[0])) return {Form::name};
  if (const auto number = parse_marked_number(text, decimal)) return *number;
  if (const auto date = parse_date(text)) return {Form::date, *date};
  if (const auto time = text.find(':') == 2 ? parse_time(text) : std::nullopt) return {Form::time, *time};
  return {is_figure(text) ? Form::figure : Form::name};
}

}  // namespace latent::detail::csv
