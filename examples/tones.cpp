// Finds the tones in an evenly sampled signal, finer than a Fourier transform can, and draws the fit.
#include <iomanip>
#include <iostream>
#include <latent/io/write_csv.hpp>
#include <latent/superresolution/fit_sinusoids.hpp>
#include <sstream>
#include <unsupported/Eigen/FFT>

#include "support/pictures.hpp"
#include "support/program.hpp"
#include "support/recording.hpp"
#include "support/results.hpp"

namespace {

using examples::Recording;
using latent::Index;
using Signal = latent::Vector<std::complex<double>>;

struct Settings {
  std::string input;
  examples::OutputOptions output{"tones-results"};
  Index k = 0;
  bool undamped = false;
  examples::SignalOptions reading;
  latent::Run run;
};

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

/// As "12.42 hours", if the period is in days.
std::string period_name(double period, bool in_days) {
  std::pair<double, std::string> unit{1, ""};
  for (const std::pair<double, std::string>& next : {std::pair<double, std::string>{1.0 / 86400, " seconds"},
                                                     {1.0 / 1440, " minutes"},
                                                     {1.0 / 24, " hours"},
                                                     {1, " days"},
                                                     {365.25, " years"}}) {
    if (in_days && (unit.second.empty() || period >= 2 * next.first)) unit = next;
  }
  std::ostringstream text;
  text << std::setprecision(4) << period / unit.first << unit.second;
  return text.str();
}

/// The Fourier amplitudes over the band that holds the tones, with the periods of the strongest.
examples::Plot spectrum_plot(const Recording& recording, const latent::Table<double>& tones, bool is_real) {
  constexpr Index points = 900;
  constexpr std::size_t most_named = 8;
  const Index n = recording.samples.size();
  const auto size = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(std::max<Index>(4 * n, 1 << 14))));
  Signal padded = Signal::Zero(size);
  padded.head(n) = recording.samples.array() - (is_real ? recording.samples.mean() : 0.0);
  Signal transform;
  Eigen::FFT<double>().fwd(transform, padded);
  const double cycles = 1.5 * tones.values.col(0).cwiseAbs().maxCoeff() * recording.step;
  const double band = std::min(0.5, std::max(cycles, 10.0 / static_cast<double>(n))) / recording.step;
  const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(points, is_real ? 0 : -band, band);
  // The highest within a point's reach, so that no narrow peak falls between two.
  const auto height = [&](double frequency) {
    const auto bin = [&](double offset) {
      return static_cast<Index>(std::llround((frequency + offset) * recording.step * static_cast<double>(size)));
    };
    double most = 0;
    for (Index b = bin((x[0] - x[1]) / 2); b <= bin((x[1] - x[0]) / 2); ++b)
      most = std::max(most, std::abs(transform[(b + size) % size]));
    return (is_real ? 2 : 1) * most / static_cast<double>(n);
  };
  examples::Plot plot{"Spectrum, with the periods of the tones",
                      recording.in_days ? "cycles a day" : "frequency",
                      {{"", examples::Mark::line, 0, x, x.unaryExpr(height)}},
                      {},
                      380};
  for (const auto& tone : tones.values.rowwise()) {
    const bool completes_a_cycle = std::abs(tone[0]) * recording.step * static_cast<double>(n) >= 1;
    if (completes_a_cycle && plot.notes.size() < most_named)
      plot.notes.push_back({tone[0], height(tone[0]), period_name(1 / std::abs(tone[0]), recording.in_days)});
  }
  return plot;
}

examples::Plot fit_plot(const Recording& recording, const latent::Sinusoids& model) {
  const Index n = std::min<Index>(recording.samples.size(), 2000);
  const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(n, 0, static_cast<double>(n - 1));
  return {"The signal and the fit",
          recording.in_days ? "days from the first sample used" : "time from the first sample used",
          {{"signal", examples::Mark::line, 0, t * recording.step, recording.samples.head(n).real()},
           {"fit", examples::Mark::line, 1, t * recording.step,
            t.unaryExpr([&](double time) { return model.predict(time).real(); })}}};
}

void find_tones(const Settings& settings) {
  const Recording recording = examples::read_signal(settings.input, settings.reading);
  auto results = examples::Results::in_folder("tones", settings.output, {"tones.csv", "fit.svg"});
  latent::naming_file(settings.input, [&] {
    const auto& [samples, step, in_days] = recording;
    const examples::FitTimer timer;
    const Index k =
        settings.k > 0 ? settings.k : std::max<Index>(1, latent::suggest_sinusoids(samples, 40, settings.run));
    const latent::Sinusoids model =
        latent::fit_sinusoids(samples, k, {.damped = !settings.undamped, .run = settings.run});
    timer.finish(model.report);
    std::cout << k << " components leave " << model.report.residual << " of " << samples.size() << " samples.\n"
              << "     frequency        period       damping     amplitude\n"
              << std::setprecision(6);
    const latent::Table<double> tones = tone_table(model, step, !settings.reading.complex);
    for (const auto& tone : tones.values.rowwise()) {
      for (const double value : {tone[0], 1 / std::abs(tone[0]), tone[1], tone[2]}) std::cout << std::setw(14) << value;
      std::cout << '\n';
    }
    results.add("tones.csv", [&](std::ostream& out) { latent::write_csv(out, tones); });
    results.add("fit.svg", [&](std::ostream& out) {
      examples::write_plots(out,
                            {spectrum_plot(recording, tones, !settings.reading.complex), fit_plot(recording, model)});
    });
  });
  results.commit();
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("tones")->description("Finds the frequencies, dampings and amplitudes of the tones in a signal.");
  app.add_option("input", s.input, ".npy, CSV or TSV, with a row for each sample; .gz too")->required();
  app.add_option("-k,--components", s.k,
                 "Number of components; a real tone is two (default: those above the noise, up to 40)")
      ->check(CLI::Range(1, 500));
  auto* time = app.add_option("--time", s.reading.time, "The column of times");
  app.add_option("--step", s.reading.step, "The time between samples (default: from dates, or 1)")
      ->check(CLI::Range(1e-100, 1e100))
      ->excludes(time);
  app.add_flag("--complex", s.reading.complex, "Two columns hold real and imaginary parts");
  app.add_flag("--undamped", s.undamped, "The tones neither decay nor grow");
  examples::add_table_options(app, s.reading.table);
  examples::add_output_options(app, s.output);
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { find_tones(settings); });
}
