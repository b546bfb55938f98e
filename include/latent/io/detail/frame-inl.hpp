#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/detail/body.hpp>
#include <latent/io/frame.hpp>
#include <latent/io/text.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace latent {

LATENT_LINKED Index find_column(const std::vector<std::string>& headings, const std::string& name) {
  auto found = std::ranges::find(headings, name);
  if (found == headings.end()) found = std::ranges::find(headings, ascii_lower(trim(name)), ascii_lower);
  if (found != headings.end()) return found - headings.begin();
  const Index place = parse<Index>(name).value_or(0);
  require(1 <= place && place <= std::ssize(headings), "it has no column named ", excerpt(name));
  return place - 1;
}

LATENT_LINKED std::vector<Index> choose_columns(const std::vector<std::string>& headings, const CsvOptions& options) {
  const auto places = [&](const std::vector<std::string>& lists) {
    std::vector<Index> found;
    for (const std::string& list : lists) {
      const bool is_one = std::ranges::count(headings, ascii_lower(list), ascii_lower) > 0;
      std::istringstream names(list);
      for (std::string name; std::getline(names, name, is_one ? '\0' : ',');)
        found.push_back(find_column(headings, name));
    }
    return found;
  };
  std::vector<Index> columns = places(options.columns);
  for (Index j = 0; options.columns.empty() && j < std::ssize(headings); ++j) columns.push_back(j);
  for (const Index j : places(options.ignored)) std::erase(columns, j);
  return columns;
}

LATENT_LINKED Frame::Frame(Text text, CsvOptions options) : text_(std::move(text)), options_(std::move(options)) {
  require(options_.decimal == 0 || options_.decimal == '.' || options_.decimal == ',',
          "CsvOptions::decimal must be a point or a comma");
  require(options_.separator != '\n' && options_.separator != '"',
          "CsvOptions::separator cannot be a quote or a line end");
  const detail::csv::Reading reading = detail::csv::find_separator(text_.view(), options_);
  require(!reading.records.empty(), "line 1: the file holds no numbers or text");
  const detail::csv::Top top(reading, options_);
  options_.separator = reading.separator;
  has_header_ = top.header != nullptr;
  if (has_header_) {
    headings_.resize(top.shift(*top.header));
    for (const detail::csv::Cell& cell : top.header->cells) headings_.push_back(cell.unquoted());
  }
  headings_.resize(top.columns);
  types_.resize(top.columns);
  tallies_.resize(top.columns);
  detail::csv::Body body(text_.view(), top, options_);
  for (const detail::csv::Stretch& stretch : body.stretches) {
    skipped_.insert(skipped_.end(), stretch.skipped.begin(), stretch.skipped.end());
    for (Index j = 0; j < cols(); ++j)
      std::ranges::transform(tallies_[j].counts, stretch.tallies[j].counts, tallies_[j].counts.begin(), std::plus());
  }
  values_.swap(body.values);
  rows_.swap(body.rows);
  std::erase_if(rows_, [](const detail::csv::Row& row) { return row.start == nullptr; });
  require(rows() > 0, "line ", reading.records.back().line, ": the file holds no rows");
  find_types(top.has_index);
  drop_totals();
}

LATENT_LINKED void Frame::find_types(bool has_index) {
  using enum detail::csv::Form;
  bool after_numbers = false;
  for (Index j = 0; j < cols(); ++j) {
    const detail::csv::Tally& tally = tallies_[j];
    const Index gaps = tally({missing, empty});
    ColumnType& type = types_[j] = ColumnType::number;
    if (2 * tally({name, date, time}) > rows() - gaps || (tally({id}) > 0 && tally.decimals() == 0))
      type = ColumnType::text;
    if (gaps < rows() && tally({date}) + gaps == rows()) type = ColumnType::date;
    // Times that label the rows come first. Among the numbers they would be durations, and must not vanish.
    if (gaps < rows() && tally({time}) + gaps == rows()) type = after_numbers ? ColumnType::number : ColumnType::time;
    if (j == 0 && has_index && type != ColumnType::date) type = ColumnType::index;
    if (has_header_ && headings_[j].empty() && tally({empty}) == rows()) type = ColumnType::empty;
    after_numbers = after_numbers || type == ColumnType::number;
  }
  for (Index j = cols() - 1; j > 0 && tallies_[j]({empty}) == rows(); --j) {
    if (headings_[j].empty() || !options_.allow_missing) types_[j] = ColumnType::empty;
  }
}

LATENT_LINKED void Frame::drop_totals() {
  detail::csv::Record last;
  read_again(rows() - 1, cols(), last);
  if (rows() < 2 || ascii_lower(last.text).find("total") == std::string::npos) return;
  double misfit = 0;
  double size = 0;
  for (Index j = 0; j < cols(); ++j) {
    if (types_[j] != ColumnType::number || std::isnan(value(rows() - 1, j))) continue;
    double sum = 0;
    for (Index i = 0; i + 1 < rows(); ++i) sum += std::isnan(value(i, j)) ? 0 : value(i, j);
    misfit += std::abs(sum - value(rows() - 1, j));
    size += std::abs(sum);
  }
  constexpr double rounding = 1e-3;  // of cells that are saved as a spreadsheet shows them
  if (!(misfit < rounding * size)) return;
  detail::csv::set_aside_line(skipped_, last, "the total of the other rows");
  for (Index j = 0; j < cols(); ++j) tallies_[j].add(last.cells[j].value.form, -1);
  rows_.pop_back();
}

LATENT_LINKED void Frame::read_again(Index i, Index cells, detail::csv::Record& record) const {
  detail::csv::RecordReader({rows_[i].start, text_.view().data() + text_.view().size()}, options_.separator,
                            options_.decimal)
      .next(record, cells);
  record.line = line(i);
  record.cells.resize(cells);
}

LATENT_LINKED std::vector<Index> Frame::chosen(const std::vector<ColumnType>& types) const {
  std::vector<Index> columns = choose_columns(headings_, options_);
  if (options_.columns.empty())
    std::erase_if(columns, [&](Index j) { return std::ranges::count(types, type(j)) == 0; });
  return columns;
}

LATENT_LINKED std::vector<Index> Frame::labels() const {
  std::vector<Index> columns = choose_columns(headings_, {.ignored = options_.ignored});
  std::erase_if(columns, [&](Index j) { return type(j) == ColumnType::number || type(j) == ColumnType::empty; });
  return columns;
}

LATENT_LINKED std::vector<std::string> Frame::text(Index j) const {
  std::vector<std::string> cells;
  cells.reserve(rows());
  detail::prefer_huge_pages(cells.data(), cells.capacity());
  cells.resize(rows());
  Workers(options_.run).for_blocks(rows(), rows_in_block, [&](Range some) {
    detail::csv::Record record;
    for (Index i = some.begin; i < some.end; ++i) {
      read_again(i, j + 1, record);
      cells[i] = record.cells[j].unquoted();
    }
  });
  return cells;
}

LATENT_LINKED std::string Frame::locate(const std::vector<Index>& columns, detail::csv::Forms forms) const {
  if (std::ranges::all_of(columns, [&](Index j) { return tallies_[j](forms) == 0; })) return {};
  detail::csv::Record row;
  for (Index i = 0;; ++i) {
    read_again(i, cols(), row);
    for (const Index j : columns) {
      const detail::csv::Cell& cell = row.cells[j];
      if (std::ranges::count(forms, cell.value.form) == 0) continue;
      return concat("line ", row.line, ": column ", j + 1, " is ", cell.text.empty() ? "empty" : excerpt(cell.text));
    }
  }
}

/// A mark that separates thousands, taken for a decimal one, would misread a number a thousandfold.
LATENT_LINKED void Frame::check_decimal_marks(const std::vector<Index>& columns) const {
  using enum detail::csv::Form;
  const std::string points = locate(columns, {point, doubtful_point});
  const std::string commas = locate(columns, {comma, doubtful_comma});
  require(points.empty() || commas.empty(), commas, " and ", points,
          ", with different decimal marks; set CsvOptions::decimal");
  const auto has = [&](detail::csv::Forms forms) {
    return std::ranges::any_of(columns, [&](Index j) { return tallies_[j](forms) > 0; });
  };
  const bool beside_wholes = options_.separator == '\t' && std::ranges::any_of(columns, [&](Index j) {
                               return tallies_[j]({whole}) > 0 && tallies_[j]({doubtful_point}) > 0;
                             });
  require(has({point, comma}) || (commas.empty() && (points.empty() || (options_.separator != ';' && !beside_wholes))),
          commas, points, ", whose mark could part decimals or thousands; set CsvOptions::decimal");
}

LATENT_LINKED void Frame::check_numbers(const std::vector<Index>& columns) const {
  using enum detail::csv::Form;
  for (const Index j : columns) {
    const std::string bad =
        type(j) == ColumnType::date || type(j) == ColumnType::time ? "" : locate({j}, {date, time, figure, name});
    if (bad.empty()) continue;
    const bool could_be_header = !has_header_ && std::isnan(value(0, j));
    const std::string_view cell = trim(std::string_view(bad).substr(bad.find('"')), "\"");
    const bool could_be_grouped =
        detail::csv::parse_marked_number(cell, '.') || detail::csv::parse_marked_number(cell, ',');
    reject(bad, ", but must be a finite number; mend it, or ", could_be_header ? "set CsvOptions::header, or " : "",
           could_be_grouped ? "set CsvOptions::decimal, or " : "", "leave out column ", j + 1,
           " with CsvOptions::ignored");
  }
  const std::string gap = options_.allow_missing ? "" : locate(columns, {missing, empty});
  require(gap.empty(), gap,
          ", a missing value, but must be a finite number; fill it in, delete the row, or leave out the column with "
          "CsvOptions::ignored");
  if (options_.decimal == 0) check_decimal_marks(columns);
}

LATENT_LINKED Matrix<double> Frame::numbers(const std::vector<Index>& columns) const& {
  check_numbers(columns);
  Matrix<double> values(rows(), std::ssize(columns));
  for (Index i = 0; i < rows(); ++i)
    std::ranges::transform(columns, values.row(i).data(), [&](Index j) { return value(i, j); });
  return values;
}

LATENT_LINKED Matrix<double> Frame::numbers(const std::vector<Index>& columns) && {
  const Index width = std::ssize(columns);
  const auto leap = std::ranges::adjacent_find(columns, [](Index a, Index b) { return b != a + 1; });
  if (width == 0 || leap != columns.end()) return numbers(columns);
  check_numbers(columns);
  for (Index i = 0; i < rows(); ++i)
    std::memmove(values_.data() + i * width, rows_[i].values + columns[0], sizeof(double) * width);
  // Eigen keeps the memory if the size stays the same, or if only rows go.
  values_.resize(values_.size(), 1);
  values_.conservativeResize(rows() * width, Eigen::NoChange);
  values_.resize(rows(), width);
  return std::move(values_);
}

LATENT_LINKED std::vector<SetAside> Frame::set_aside(const std::vector<Index>& used) const {
  constexpr std::array<const char*, 6> reasons{"not needed",  "dates",           "times of day",
                                               "text or ids", "the rows' names", "empty"};
  std::vector<const char*> why(cols(), "not asked for");
  for (const Index j : choose_columns(headings_, options_)) why[j] = reasons[static_cast<int>(type(j))];
  for (const Index j : used) why[j] = nullptr;
  std::vector<SetAside> parts = skipped_;
  for (Index j = 0; j < cols(); ++j) {
    if (why[j] != nullptr)
      parts.push_back({true, j + 1, j + 1, headings_[j].empty() ? "" : excerpt(headings_[j]), why[j]});
  }
  return parts;
}

}  // namespace latent
