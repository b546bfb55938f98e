#include "support/program.hpp"

#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <new>

#include "support/input.hpp"
#include "support/results.hpp"

namespace examples {
namespace {

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

bool show_progress(const latent::Progress& progress) {
  constexpr latent::Index width = 30;
  const latent::Index filled = width * progress.done / std::max<latent::Index>(progress.limit, 1);
  clear_progress();
  std::cerr << '[' << std::string(filled, '#') << std::string(width - filled, ' ') << "] " << progress.stage << ' '
            << progress.done << " of at most " << progress.limit << std::flush;
  return true;
}

int fail(const CLI::App& app, std::string message) {
  // The library names its options as C++ does.
  for (const auto& [member, flag] :
       {std::pair<std::string, const char*>{"CsvOptions::header", "--header or --no-header"},
        {"CsvOptions::ignored", "--ignore"},
        {"CsvOptions::", "--"}}) {
    for (std::size_t at = 0; (at = message.find(member)) != std::string::npos;)
      message.replace(at, member.size(), flag);
  }
  clear_progress();
  std::cerr << app.get_name() << ": " << message << '\n';
  return 1;
}

}  // namespace

void add_run_options(CLI::App& app, latent::Run& run) {
  app.add_option("--seed", run.seed, "Seed of the random streams");
  app.add_option("--threads", run.threads, "Threads to use (default: all)");
  if (on_terminal()) run.progress = show_progress;
}

int run_program(int argc, char** argv, const std::function<void(CLI::App&)>& declare,
                const std::function<void()>& work) try {
  CLI::App app;
  try {
    clean_up_on_signals();
    declare(app);
    app.parse(argc, argv);
    work();
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    return fail(app, std::string(error.what()) + " (see --help)");
  } catch (const std::bad_alloc&) {
    return fail(app, (inputs().empty() ? "" : inputs().front().string() + ": ") + "out of memory");
  } catch (const std::exception& error) {
    return fail(app, error.what());
  }
} catch (...) {
  return 1;  // even the message failed
}

void clear_progress() {
  if (on_terminal()) std::cerr << "\r\033[K";
}

void FitTimer::finish(const latent::Report& report) const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  clear_progress();
  std::cout << "Fitted in " << std::setprecision(3) << elapsed.count() << " s";
  if (report.passes > 0) std::cout << " and " << report.passes << (report.passes > 1 ? " passes" : " pass");
  std::cout << ": " << to_string(report.status) << (report.message.empty() ? "" : ": ") << report.message << '\n';
  for (const latent::Finding& finding : report.findings) {
    if (finding.message != report.message)
      std::cout << (finding.is_note ? "Note: " : "Also: ") << finding.message << '\n';
  }
}

}  // namespace examples
