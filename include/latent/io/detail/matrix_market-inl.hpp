#pragma once

#include <algorithm>
#include <initializer_list>
#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/matrix_market.hpp>
#include <string>
#include <string_view>

namespace latent {

namespace detail {

struct MarketBanner {
  bool array = false;
  bool pattern = false;
  int mirror = 0;  // what an entry is multiplied by across the diagonal; 0 if it is not copied there
};

inline MarketBanner read_market_banner(LineReader& reader) {
  const auto one_of = [&](std::string_view what, std::initializer_list<std::string_view> choices) {
    std::string word = ascii_lower(reader.field(what));
    if (std::find(choices.begin(), choices.end(), word) != choices.end()) return word;
    std::string listed;
    for (const std::string_view choice : choices) listed += concat(listed.empty() ? "" : " or ", choice);
    reader.fail(what, " is ", excerpt(word), ", but must be ", listed);
  };
  if (!reader.next_line()) reader.fail("the file is empty");
  one_of("the first word", {"%%matrixmarket"});
  one_of("the object", {"matrix"});
  const bool array = one_of("the format", {"coordinate", "array"}) == "array";
  const bool pattern = one_of("the field", {"real", "double", "integer", "unsigned-integer", "pattern"}) == "pattern";
  const std::string symmetry = one_of("the symmetry", {"general", "symmetric", "skew-symmetric"});
  if (array && pattern) reader.fail("an array cannot be a pattern");
  return {array, pattern, static_cast<int>(symmetry == "symmetric") - static_cast<int>(symmetry == "skew-symmetric")};
}

/// An array lists its columns in turn: whole, or if it is mirrored, from the diagonal or from just below it.
template <Real S, class Add>
void read_market_array(LineReader& reader, Index rows, Index cols, int mirror, const Add& add) {
  const Index below = mirror < 0 ? 1 : 0;
  Index row = below;
  Index column = 0;
  read_promised_lines(reader, mirror == 0 ? std::int64_t{rows} * cols : rows * (std::int64_t{rows} + mirror) / 2, [&] {
    const S value = reader.real<S>("the value");
    if (value != 0) add(row, column, value);
    if (++row < rows) return;
    ++column;
    row = mirror == 0 ? 0 : column + below;
  });
}

}  // namespace detail

template <Real S>
SparseMatrix<S> read_matrix_market(std::istream& stream) {
  LineReader reader(stream);
  const detail::MarketBanner banner = detail::read_market_banner(reader);
  reader.skip_comments("%");
  if (!reader.next_line()) reader.fail("the file ends where the matrix's size should be");
  const Index shape_line = reader.line_number();
  const Index rows = reader.integer("the number of rows", 0, detail::max_sparse_index);
  const Index cols = reader.integer("the number of columns", 0, detail::max_sparse_index);
  const Index entries = banner.array ? 0 : reader.integer("the number of entries", 0, detail::max_sparse_index);
  reader.expect_line_end();
  if (banner.mirror != 0 && rows != cols) reader.fail("a symmetric matrix must be square, not ", rows, " x ", cols);

  detail::SparseBuilder<S> builder(reader);
  Index side = 0;  // of the diagonal, where a symmetric file's entries are
  const auto add = [&](Index i, Index j, S value) {
    builder.add(i, j, value);
    if (banner.mirror == 0 || i == j) return;
    if (side * (i - j) < 0) reader.fail("a symmetric file must list one triangle, but this has entries in both");
    side = i - j;
    builder.add(j, i, static_cast<S>(banner.mirror) * value);
  };
  if (banner.array) {
    detail::read_market_array<S>(reader, rows, cols, banner.mirror, add);
  } else {
    detail::read_promised_lines(reader, entries, [&] {
      const Index row = reader.integer("the row", 1, rows);
      const Index column = reader.integer("the column", 1, cols);
      add(row - 1, column - 1, banner.pattern ? S{1} : reader.real<S>("the value"));
    });
  }
  return builder.build({rows, cols, shape_line});
}
LATENT_INSTANTIATE_OVERLOAD(read_matrix_market, SparseMatrix<S>(std::istream&));

}  // namespace latent
