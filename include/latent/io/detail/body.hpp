#pragma once

#include <algorithm>
#include <latent/core/workers.hpp>
#include <latent/io/detail/heading.hpp>
#include <latent/io/detail/pages.hpp>
#include <latent/io/set_aside.hpp>
#include <string_view>
#include <vector>

namespace latent::detail::csv {

/// Lines that follow one another and share a reason are listed as one.
inline void set_aside_line(std::vector<SetAside>& list, const Record& record, std::string_view reason) {
  if (!list.empty() && list.back().last + 1 == record.line && list.back().reason == reason) {
    list.back().last = record.line;
  } else {
    list.push_back({false, record.line, record.line, excerpt(record.text), std::string(reason)});
  }
}

/// The lines that one thread reads.
struct Stretch {
  const char* start = nullptr;
  Index lines_before = 0;
  /// Where its rows go.
  Range slots = {};
  std::vector<Tally> tallies = {};
  std::vector<SetAside> skipped = {};
  /// Past the next one's start, if that was inside quotes.
  const char* end = nullptr;
};

/// Reads all the lines of a file, on several threads.
class Body {
 public:
  Body(std::string_view text, const Top& top, const CsvOptions& options) : text_(text), top_(top), options_(options) {
    // A row may lack cells at its end, but not so many that memory would outgrow the file.
    const bool may_be_short = top.header != nullptr && options.separator != ' ' && top.columns > 1;
    fewest_cells_ = may_be_short ? std::max<Index>(2, top.columns / 8) : top.filled;
    const Workers workers(options.run);
    constexpr std::size_t least_bytes = 1 << 18;  // to repay a thread
    const auto count = static_cast<Index>(
        std::min<std::size_t>(text.size() / (least_bytes + sizeof(Tally) * top.columns), workers.threads()));
    // Threads start at line ends. If one of those proves to be inside quotes, what they found means nothing.
    try {
      if (count > 1 && read(workers, count)) return;
    } catch (const InvalidInput&) {
      stretches.clear();
    }
    read(workers, 1);
  }

  Matrix<double> values;
  /// One for each row of `values`. Those that were not needed have no start.
  std::vector<Row> rows;
  std::vector<Stretch> stretches;

 private:
  bool read(const Workers& workers, Index count) {
    const auto edge = [&](Index s) {
      return text_.data() + (s == 0 ? 0 : text_.find('\n', (text_.size() - 1) * s / count) + 1);
    };
    std::vector<Index> lines(count);
    workers.for_each(count, [&](Index s) {
      const std::string_view part(edge(s), edge(s + 1));
      Index found = 0;
      for (std::size_t at = 0; at < part.size(); at = part.find('\n', at) + 1) ++found;
      lines[s] = found;
    });
    stretches.clear();
    for (Index s = 0, line = 0, slot = 0; s < count; line += lines[s++], slot = stretches.back().slots.end) {
      const auto most =
          static_cast<Index>(std::min<std::ptrdiff_t>(lines[s], (edge(s + 1) - edge(s)) / fewest_cells_ + 1));
      stretches.push_back({edge(s), line, {slot, slot + most}});
    }
    values.resize(stretches.back().slots.end, top_.columns);
    prefer_huge_pages(values.data(), values.size());
    rows.assign(values.rows(), {});
    workers.for_each(count, [&](Index s) { read_stretch(stretches[s], edge(s + 1)); });
    return std::ranges::adjacent_find(stretches, [](const Stretch& a, const Stretch& b) { return a.end != b.start; }) ==
           stretches.end();
  }

  void read_stretch(Stretch& stretch, const char* end) {
    stretch.tallies.resize(top_.columns);
    RecordReader reader({stretch.start, text_.data() + text_.size()}, options_.separator, options_.decimal,
                        stretch.lines_before);
    const char* const filled_end = text_.data() + text_.find_last_not_of(" \t\n");
    Index slot = stretch.slots.begin;
    for (Record record; reader.place() < end && reader.next(record);) {
      // Among the rows of a single column, a blank line is how a spreadsheet writes a missing value.
      const bool is_blank = record.size() == 1 && trim(record.text).empty();
      if (top_.is_header(record) ||
          (is_blank && (top_.columns > 1 || record.text.data() < top_.start || record.text.data() >= filled_end)))
        continue;
      const bool is_marked = record.text.starts_with('#') || record.text.starts_with('%');
      if (is_marked && (reader.is_comment(record.text) || !top_.could_be_row(record))) {
        set_aside_line(stretch.skipped, record, "a comment");
      } else if (record.text.data() < top_.start) {
        set_aside_line(stretch.skipped, record, "above the rows");
      } else if (record.cells[0].text.empty() && record.filled() == 0 && (top_.columns > 1 || is_blank) &&
                 !options_.allow_missing) {
        set_aside_line(stretch.skipped, record, "an empty row");
      } else {
        add(record, slot++, stretch.tallies);
      }
    }
    stretch.end = reader.place();
  }

  void add(const Record& record, Index slot, std::vector<Tally>& tallies) {
    const Index width = top_.columns;
    Index size = record.size();
    while (size > width && record.cells[size - 1].text.empty()) --size;
    if (size > width || size < fewest_cells_) {
      reject("line ", record.line, ": the row has ", size, " cells, but the table has ", width, " columns; mend ",
             excerpt(record.text), ", or set CsvOptions::separator");
    }
    double* const row = &values(slot, 0);
    for (Index j = 0; j < width; ++j) {
      const Value value = j < size ? record.cells[j].value : Value();
      tallies[j].add(value.form);
      row[j] = value.number;
    }
    rows[slot] = {record.text.data(), row, record.line};
  }

  std::string_view text_;
  const Top& top_;
  const CsvOptions& options_;
  Index fewest_cells_;
};

}  // namespace latent::detail::csv
