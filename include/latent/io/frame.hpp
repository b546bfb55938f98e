#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>

#include <latent/io/detail/cells.hpp>
#include <latent/io/set_aside.hpp>
#include <latent/io/table_layout.hpp>
#include <latent/io/text.hpp>
#include <string>
#include <vector>

namespace latent {

/// An `index` names or numbers the rows: it comes first, and the header gives it no name. Dates count in days since
/// 1970, and times of day in shares of a day. Whole numbers too long for a double are text.
enum class ColumnType : std::uint8_t { number, date, time, text, index, empty };

/// The place, from 0, of the column that a user means by a heading or a number.
Index find_column(const std::vector<std::string>& headings, const std::string& name);

/// The places of `options.columns`, or of all columns if it names none, without those that are ignored.
std::vector<Index> choose_columns(const std::vector<std::string>& headings, const CsvOptions& options);

/// Delimited text as a table of typed columns. Where two readings would give different numbers, it is refused.
class Frame {
 public:
  explicit Frame(Text text, CsvOptions options = {});
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  [[nodiscard]] Index rows() const { return std::ssize(rows_); }
  [[nodiscard]] Index cols() const { return std::ssize(types_); }
  [[nodiscard]] bool has_header() const { return has_header_; }
  /// One for each column, which may be empty.
  [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }
  /// By most of its cells. Any others are errors when its numbers are asked for.
  [[nodiscard]] ColumnType type(Index j) const { return types_[j]; }
  [[nodiscard]] Index line(Index i) const { return rows_[i].line; }

  /// The columns that the options ask for, or else all that are of one of these types and not ignored.
  [[nodiscard]] std::vector<Index> chosen(const std::vector<ColumnType>& types) const;
  /// Those that hold no numbers, and are not ignored.
  [[nodiscard]] std::vector<Index> labels() const;
  /// A column's cells as the file spells them, without quotes.
  [[nodiscard]] std::vector<std::string> text(Index j) const;
  /// NaN if the cell is missing or text.
  [[nodiscard]] double value(Index i, Index j) const { return rows_[i].values[j]; }
  /// The values of these columns, once all are known to be finite numbers or dates, or missing where that is allowed.
  [[nodiscard]] Matrix<double> numbers(const std::vector<Index>& columns) const&;
  /// The same in the frame's own memory. It has no values afterwards.
  [[nodiscard]] Matrix<double> numbers(const std::vector<Index>& columns) &&;
  /// What is left out if just these columns are used.
  [[nodiscard]] std::vector<SetAside> set_aside(const std::vector<Index>& used) const;

 private:
  static constexpr Index rows_in_block = 4096;

  void find_types(bool has_index);
  void drop_totals();
  void check_numbers(const std::vector<Index>& columns) const;
  void check_decimal_marks(const std::vector<Index>& columns) const;
  void read_again(Index i, Index cells, detail::csv::Record& record) const;
  /// The first cell of one of these forms in one of these columns, as `line 3: column 2 is "x"`.
  [[nodiscard]] std::string locate(const std::vector<Index>& columns, detail::csv::Forms forms) const;

  Text text_;
  CsvOptions options_;
  bool has_header_ = false;
  std::vector<std::string> headings_;
  std::vector<ColumnType> types_;
  std::vector<detail::csv::Tally> tallies_;
  /// These point into the text and the values.
  std::vector<detail::csv::Row> rows_;
  Matrix<double> values_;
  std::vector<SetAside> skipped_;
};

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/frame-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
