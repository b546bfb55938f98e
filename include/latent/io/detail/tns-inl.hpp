#pragma once

#include <algorithm>
#include <cmath>
#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/tns.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace latent {

namespace detail {

/// A line's fields, up to any comment. An entry has at least three, so a lone comma is no separator.
inline std::vector<std::string> tns_fields(std::string_view text) {
  std::string line(text.substr(0, text.find('#')));
  const bool commas_separate = std::ranges::count(line, ',') > 1 && line.find_first_of(";\t") == std::string::npos;
  std::ranges::replace_if(
      line, [&](char c) { return c == '"' || c == ';' || c == '\t' || (c == ',' && commas_separate); }, ' ');
  std::vector<std::string> fields;
  for (std::string_view rest = trim(line); !rest.empty(); rest = trim(rest.substr(fields.back().size()))) {
    fields.emplace_back(rest.substr(0, rest.find(' ')));
  }
  return fields;
}

/// A table that was saved as floating-point numbers spells 2 as 2.0 or 2e+00.
inline Index tns_index(const LineReader& reader, std::string_view text) {
  const double value = parse<double>(text).value_or(0);
  const bool whole = 1 <= value && value <= max_sparse_index && value == std::floor(value);
  return whole ? static_cast<Index>(value) : reader.to_integer(text, "an index", 1, max_sparse_index);
}

}  // namespace detail

template <Real S>
SparseTensor<S> read_tns(std::istream& stream) {
  LineReader reader(stream, "#%");
  Shape shape;
  std::vector<Index> indices;
  std::vector<S> values;
  while (reader.next_line()) {
    const std::vector<std::string> fields = detail::tns_fields(reader.rest());
    const bool is_title = values.empty() && !fields.empty() && !parse<double>(fields.front());
    if (is_title && fields.size() > 2 &&
        std::string_view(",;\t").find(reader.rest().front()) != std::string_view::npos) {
      reader.fail("the first column has no heading, so it may number the rows; save the table without its index");
    }
    if (fields.empty() || is_title) continue;
    if (values.empty()) shape.resize(std::max<std::size_t>(fields.size() - 1, 2));
    if (fields.size() != shape.size() + 1) {
      reader.fail("there are ", fields.size(), " fields, but an entry must have ", values.empty() ? "at least " : "",
                  shape.size(), " indices and a value");
    }
    for (Index mode = 0; mode < std::ssize(shape); ++mode) {
      const Index index = detail::tns_index(reader, fields[mode]);
      shape[mode] = std::max(shape[mode], index);
      indices.push_back(index - 1);
    }
    values.push_back(reader.to_real<S>(fields.back(), "the value"));
  }
  if (values.empty()) reader.fail("the file ends, but must hold at least one entry");
  require(std::ranges::max(shape) <= std::ssize(values) + detail::most_empty, "the shape is ", shape_text(shape),
          " with only ", values.size(), " entries, but at most ", detail::most_empty, " slices of a mode may be empty");
  return {shape, Matrix<Index>::Map(indices.data(), std::ssize(values), std::ssize(shape)),
          Vector<S>::Map(values.data(), std::ssize(values))};
}
LATENT_INSTANTIATE_OVERLOAD(read_tns, SparseTensor<S>(std::istream&));

}  // namespace latent
