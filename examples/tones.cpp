// Finds the tones in an evenly sampled signal, finer than a Fourier transform can, and draws the fit.
#include <array>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <latent/io/cell_kinds.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/superresolution/fit_sinusoids.hpp>
#include <optional>
#include <sstream>

#include "support/matrix.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"

namespace {

using latent::Index;
using latent::require;
using Signal = latent::Vector<std::complex<double>>;

struct Settings {
  std::string input;
  std::string output = "tones-results";
  std::string time;
  Index k = 0;
  std::optional<double> step;
  bool complex = false;
  bool undamped = false;
  examples::ColumnOptions columns;
  latent::Run run;
};

struct Recording {
  Signal samples;
  double step = 1;
};

/// The longest run of rows whose times advance by the usual step.
latent::Range longest_even_stretch(const latent::Vector<double>& times, double step) {
  latent::Range longest;
  for (Index first = 0, end = 1; end <= times.size(); ++end) {
    if (end - first > longest.size()) longest = {first, end};
    if (end < times.size() && std::abs(times[end] - times[end - 1] - step) > step / 4) first = end;
  }
  return longest;
}

/// The days since 1970 of labels such as 2024-01-31 or 2024-01-31T12:00:00. Empty if any label is something else.
latent::Vector<double> days_of(const std::vector<std::string>& labels) {
  latent::Vector<double> days(labels.size());
  for (Index i = 0; i < days.size(); ++i) {
    if (labels[i].find('-') != 4 || labels[i].find_first_not_of("0123456789-:. TZ") != std::string::npos ||
        !latent::is_date(labels[i]))
      return {};
    std::istringstream text(labels[i]);
    std::array<double, 6> fields{1970, 1, 1};
    for (double& field : fields) (text >> field).ignore();
    const auto [year, month, day, hour, minute, second] = fields;
    if (text.peek() != EOF || !(1 <= month && month <= 12 && 1 <= day && day <= 31)) return {};
    const std::chrono::sys_days date =
        std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
    days[i] = static_cast<double>(date.time_since_epoch().count()) + (hour + (minute + second / 60) / 60) / 24;
  }
  return days;
}

Recording take_signal(latent::Table<double> table, const Settings& settings) {
  const bool has_times = !settings.time.empty();
  latent::Vector<double> times;
  if (!settings.step) times = has_times ? examples::take_column(table, settings.time) : days_of(table.row_names);
  latent::Range rows{0, table.values.rows()};
  double step = settings.step.value_or(1);
  if (times.size() > 1) {
    latent::Vector<double> steps = times.tail(times.size() - 1) - times.head(times.size() - 1);
    std::nth_element(steps.begin(), steps.begin() + steps.size() / 2, steps.end());
    step = steps[steps.size() / 2];
    require(step > 0, "the times must ascend", has_times ? "" : "; give --step to leave the dates unread");
    rows = longest_even_stretch(times, step);
    step = (times[rows.end - 1] - times[rows.begin]) / static_cast<double>(rows.size() - 1);
    const auto label = [&](Index i) { return has_times ? latent::concat(times[i]) : table.row_names[i]; };
    if (!has_times) std::cout << "Times are in days, from the dates. With --step, all rows count as evenly spaced.\n";
    if (rows.size() < times.size())
      std::cout << "There are gaps, so only the longest stretch is used: from " << label(rows.begin) << " to "
                << label(rows.end - 1) << ".\n";
  } else if (!table.row_names.empty()) {
    std::cout << "The rows are taken as evenly spaced, whatever their labels say.\n";
  }
  require(table.values.cols() == (settings.complex ? 2 : 1), "it has ", table.values.cols(),
          " columns of values, but must have one, or with --complex two; name others with --time or --ignore");
  Recording recording{Signal::Zero(rows.size()), step};
  recording.samples.real() = table.values.middleRows(rows.begin, rows.size()).col(0);
  if (settings.complex) recording.samples.imag() = table.values.middleRows(rows.begin, rows.size()).col(1);
  return recording;
}

/// In the units of the step. A real signal's two halves of a tone are given as one.
latent::Table<double> tone_table(const latent::Sinusoids& model, double step, bool is_real) {
  latent::Table<double> table{latent::Matrix<double>(0, 4), {"frequency", "damping", "amplitude", "phase in degrees"}};
  for (Index j = 0; j < model.frequencies.size(); ++j) {
    const double frequency = model.frequencies[j];
    const bool is_paired = is_real && std::abs(std::remainder(frequency, 0.5)) > 1e-7;
    if (is_paired && frequency < 0) continue;
    table.values.conservativeResize(table.values.rows() + 1, 4);
    table.values.bottomRows(1) << (is_real && !is_paired ? std::abs(std::round(2 * frequency)) / 2 : frequency) / step,
        model.dampings[j] / step, (is_paired ? 2 : 1) * std::abs(model.amplitudes[j]),
        std::arg(model.amplitudes[j]) * 180 / std::numbers::pi;
  }
  return table;
}

void save(const latent::Table<double>& tones, const latent::Sinusoids& model, const Signal& samples,
          const std::filesystem::path& folder) {
  examples::LinePlot plot{"The signal, and then the fit",
                          latent::Matrix<double>(2, std::min<Index>(samples.size(), 2000))};
  for (Index t = 0; t < plot.y.cols(); ++t)
    plot.y.col(t) << samples[t].real(), model.predict(static_cast<double>(t)).real();
  std::filesystem::create_directories(folder);
  latent::StagedFiles files;
  files.add(folder / "tones.csv", [&](std::ostream& out) { latent::write_csv(out, tones); });
  files.add(folder / "fit.svg", [&](std::ostream& out) { examples::write_line_plots(out, {plot}); });
  files.commit();
  std::cout << "Saved tones.csv and fit.svg in " << folder.string() << '\n';
}

void find_tones(const Settings& settings) {
  const latent::Table<double> table = examples::read_dense_table(settings.input, settings.columns);
  latent::naming_file(settings.input, [&] {
    const auto [samples, step] = take_signal(table, settings);
    const examples::FitTimer timer;
    const Index k =
        settings.k > 0 ? settings.k : std::max<Index>(1, latent::suggest_sinusoids(samples, 40, settings.run));
    const latent::Sinusoids model =
        latent::fit_sinusoids(samples, k, {.damped = !settings.undamped, .run = settings.run});
    timer.finish(model.report);
    std::cout << k << " components leave " << model.report.residual << " of " << samples.size() << " samples.\n"
              << "     frequency        period       damping     amplitude\n"
              << std::setprecision(6);
    const latent::Table<double> tones = tone_table(model, step, !settings.complex);
    for (const auto& tone : tones.values.rowwise()) {
      for (const double value : {tone[0], 1 / std::abs(tone[0]), tone[1], tone[2]}) std::cout << std::setw(14) << value;
      std::cout << '\n';
    }
    save(tones, model, samples, settings.output);
  });
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("tones")->description("Finds the frequencies, dampings and amplitudes of the tones in a signal.");
  app.add_option("input", s.input, ".npy, CSV or TSV, with a row for each sample; .gz too")->required();
  app.add_option("-k,--components", s.k,
                 "Number of components; a real tone is two (default: those above the noise, up to 40)")
      ->check(CLI::Range(1, 500));
  auto* time = app.add_option("--time", s.time, "The column of times");
  app.add_option("--step", s.step, "The time between samples (default: from dates, or 1)")
      ->check(CLI::Range(1e-100, 1e100))
      ->excludes(time);
  app.add_flag("--complex", s.complex, "Two columns hold real and imaginary parts");
  app.add_flag("--undamped", s.undamped, "The tones neither decay nor grow");
  examples::add_column_options(app, s.columns);
  app.add_option("-o,--output", s.output, "Folder for the results")->capture_default_str();
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { find_tones(settings); });
}
