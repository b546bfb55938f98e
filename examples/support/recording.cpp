#include "support/recording.hpp"

#include <algorithm>
#include <iostream>

#include "support/input.hpp"
#include "support/matrix.hpp"

namespace examples {
namespace {

using latent::Index;
using latent::require;

/// A table's values, and their times if it has any.
struct TimedRows {
  latent::Table<double> table;
  latent::Vector<double> times = {};
  bool in_days = false;
};

/// The first column of dates gives the times, with any times of day beside it, unless an option does.
TimedRows timed_rows(latent::Frame&& frame, const SignalOptions& options) {
  using enum latent::ColumnType;
  const std::vector<Index> labels = frame.labels();
  const auto dated = std::ranges::find(labels, date, [&](Index j) { return frame.type(j); });
  const Index j = !options.time.empty()   ? latent::find_column(frame.headings(), options.time)
                  : dated != labels.end() ? *dated
                                          : -1;
  if (j < 0 || (frame.type(j) != date && frame.type(j) != time) || options.step)
    return {table_of(std::move(frame), options.table, options.time)};
  std::vector<Index> used = frame.chosen({number});
  std::erase(used, j);
  TimedRows rows{{frame.numbers(used), {}, frame.text(j)}, frame.numbers({j}), true};
  used.push_back(j);
  if (frame.type(j) == date && j + 1 < frame.cols() && frame.type(j + 1) == time)
    rows.times += frame.numbers({used.emplace_back(j + 1)});
  print_set_aside(frame.set_aside(used));
  std::cout << "Times are in days, from the dates. With --step, all rows count as evenly spaced.\n";
  return rows;
}

TimedRows read_rows(const std::filesystem::path& path, const SignalOptions& options) {
  if (is_matrix_format(path) || options.table.transpose) return {read_dense_table(path, options.table, options.time)};
  return latent::naming_file(path, [&] {
    return timed_rows(latent::Frame(read_text(path, options.table.encoding), options.table.csv), options);
  });
}

/// The longest run of rows that have values, and whose times advance by the usual step.
latent::Range longest_even_stretch(const latent::Matrix<double>& values, const latent::Vector<double>& times,
                                   double step) {
  latent::Range longest;
  for (Index first = 0, i = 0; i < times.size(); ++i) {
    if (i > 0 && !(std::abs(times[i] - times[i - 1] - step) <= step / 4)) first = i;
    if (values.row(i).hasNaN()) first = i + 1;
    if (i + 1 - first > longest.size()) longest = {first, i + 1};
  }
  return longest;
}

Recording take_signal(TimedRows rows, const SignalOptions& options) {
  auto& [table, times, in_days] = rows;
  const Index n = table.values.rows();
  const bool has_times = in_days || !options.time.empty();
  if (!in_days)
    times =
        has_times ? take_column(table, options.time) : latent::Vector<double>::LinSpaced(n, 1, static_cast<double>(n));
  if (!has_times && !table.row_names.empty())
    std::cout << "The rows are taken as evenly spaced, whatever their labels say.\n";
  require(table.values.cols() == (options.complex ? 2 : 1), "it has ", table.values.cols(),
          " columns of values, but must have one, or with --complex two; name others with --time or --ignore");
  std::vector<double> steps;
  for (Index i = 1; i < n; ++i) {
    if (!std::isnan(times[i] - times[i - 1])) steps.push_back(times[i] - times[i - 1]);
  }
  require(!steps.empty(), "it must have at least 3 samples");
  std::ranges::nth_element(steps, steps.begin() + std::ssize(steps) / 2);
  require(steps[steps.size() / 2] > 0, "the times must ascend",
          in_days ? "; give --step to leave the dates unread" : "");
  const latent::Range even = longest_even_stretch(table.values, times, steps[steps.size() / 2]);
  require(even.size() >= 3, "it must have at least 3 samples in a row without a gap or a missing value");
  const auto label = [&, &rows = rows](Index i) {
    return rows.in_days ? rows.table.row_names[i] : latent::concat(has_times ? "" : "row ", rows.times[i]);
  };
  if (even.size() < n) {
    std::cout << "There are gaps, so only the longest stretch is used: from " << label(even.begin) << " to "
              << label(even.end - 1) << ".\n";
  }
  const double step = (times[even.end - 1] - times[even.begin]) / static_cast<double>(even.size() - 1);
  Recording recording{latent::Vector<std::complex<double>>::Zero(even.size()), options.step.value_or(step), in_days};
  recording.samples.real() = table.values.middleRows(even.begin, even.size()).col(0);
  if (options.complex) recording.samples.imag() = table.values.middleRows(even.begin, even.size()).col(1);
  return recording;
}

}  // namespace

Recording read_signal(const std::filesystem::path& path, const SignalOptions& options) {
  TimedRows rows = read_rows(path, options);
  return latent::naming_file(path, [&] { return take_signal(std::move(rows), options); });
}

}  // namespace examples
