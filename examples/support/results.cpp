#include "support/results.hpp"

#include <dirent.h>
#include <sys/file.h>
#include <zlib.h>

#include <csignal>
#include <iomanip>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>

#include "support/input.hpp"

namespace examples {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_name = ".latent-results";

/// Held while files and their list are put in place, so that a signal cannot come between them.
std::mutex finishing;

struct Listed {
  std::string owner;
  std::string checksum;
};

std::string checksum_of(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string piece(1U << 16U, '\0');
  uLong crc = 0;
  while (stream.read(piece.data(), std::ssize(piece)).gcount() > 0)
    crc = crc32(crc, reinterpret_cast<const Bytef*>(piece.data()), stream.gcount());
  return latent::concat(fs::file_size(file), '-', crc);
}

std::map<std::string, Listed> read_list(const fs::path& folder) {
  std::map<std::string, Listed> list;
  std::ifstream stream(folder / list_name);
  Listed entry;
  for (std::string name; stream >> entry.owner >> entry.checksum >> std::quoted(name);) list[name] = entry;
  return list;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

bool is_input(const fs::path& file) {
  return std::ranges::any_of(inputs(), [&](const fs::path& input) { return is_same_file(file, input); });
}

/// Pipes, devices and what the shell has opened hold nothing that could be lost.
bool is_stream(const fs::path& file) {
  return fs::is_other(file) || is_same_file(file, "/dev/stdout") || file == "/dev/stderr" ||
         file.parent_path() == "/dev/fd";
}

}  // namespace

void add_output_options(CLI::App& app, OutputOptions& options, const std::string& help) {
  app.add_option("-o,--output", options.path, help)->capture_default_str()->each([&](const std::string&) {
    options.is_given = true;
  });
  app.add_flag("--force", options.force, "Replace even the input, or files that this program did not write");
}

void clean_up_on_signals() {
  std::signal(SIGPIPE, SIG_IGN);  // a reader that leaves early must not cost the results
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    const std::scoped_lock lock(finishing);
    latent::StagedFiles::abandon_all([&] {
      pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
      std::raise(signal);
      std::_Exit(128 + signal);  // a container's first process outlives that
    });
  }).detach();
}

bool is_result(const fs::path& file) {
  const auto list = read_list(file.parent_path());
  const auto entry = list.find(file.filename());
  return entry != list.end() && entry->second.checksum == checksum_of(file);
}

Results Results::in_folder(const std::string& program, const OutputOptions& options, std::vector<std::string> names,
                           const Recognise& recognise) {
  latent::require(!options.path.empty(), "--output must name a folder");
  return {program, options.path, std::move(names), options.force, true, recognise};
}

Results Results::in_file(const std::string& program, const OutputOptions& options, std::vector<std::string> names) {
  const fs::path file = options.path;
  latent::require(file.has_filename(), "--output must name a file");
  if (names.empty()) names = {file.filename()};
  return {program + "-file", file.parent_path(), std::move(names), options.force, false, {}};
}

Results::Results(std::string owner, fs::path folder, std::vector<std::string> names, bool force, bool is_folder,
                 Recognise recognise)
    : owner_(std::move(owner)),
      folder_(std::move(folder)),
      names_(std::move(names)),
      force_(force),
      is_folder_(is_folder),
      recognise_(std::move(recognise)) {
  fs::path nearest = folder_;
  while (!nearest.empty() && !fs::exists(fs::symlink_status(nearest))) nearest = nearest.parent_path();
  latent::require(nearest.empty() || fs::is_directory(nearest), nearest.string(),
                  ": is not a folder, so --output cannot be in it");
  check();
  // Only trying shows whether a place can be written to. These are never committed.
  latent::StagedFiles trial;
  for (const std::string& name :
       nearest == folder_ ? names_ : std::vector<std::string>{*folder_.lexically_relative(nearest).begin()}) {
    if (!is_stream(nearest / name)) trial.add(nearest / name, [](std::ostream&) {});
  }
}

bool Results::is_own(const std::string& name) const {
  const auto list = read_list(folder_);
  const auto entry = list.find(name);
  if (entry == list.end()) return recognise_ && recognise_(folder_ / name);
  return entry->second.owner == owner_ && entry->second.checksum == checksum_of(folder_ / name);
}

void Results::check() const {
  for (const std::string& name : names_) {
    const fs::path file = folder_ / name;
    if (force_ || !fs::is_regular_file(file) || is_stream(file)) continue;
    latent::require(!is_input(file), file.string(),
                    ": is an input, and would be replaced; choose another --output, or pass --force");
    latent::require(fs::is_empty(file) || is_own(name), file.string(),
                    ": would be replaced, but this program did not write it, or it was changed since; choose another "
                    "--output, or pass --force");
  }
}

void Results::add(const std::string& name, const std::function<void(std::ostream&)>& write) {
  if (is_same_file(folder_ / name, "/dev/stdout")) return write(std::cout);
  if (!folder_.empty()) fs::create_directories(folder_);
  std::cout.flush();
  if (!is_stream(folder_ / name)) return files_.add(folder_ / name, write);
  std::ofstream stream(folder_ / name, std::ios::binary | std::ios::app);
  write(stream);
  latent::require(static_cast<bool>(stream.flush()), (folder_ / name).string(), ": cannot be written");
}

void Results::update_list() const {
  if (!is_folder_ && std::ranges::all_of(names_, [&](const std::string& name) { return is_stream(folder_ / name); }))
    return;
  // Other runs may be writing other files there.
  const std::unique_ptr<DIR, int (*)(DIR*)> lock(opendir((folder_ / ".").c_str()), closedir);
  if (lock) flock(dirfd(lock.get()), LOCK_EX);
  for (const fs::path& file : is_folder_ ? fs::directory_iterator(folder_) : fs::directory_iterator()) {
    if (std::ranges::count(names_, file.filename().string()) == 0 && fs::is_regular_file(file) &&
        is_own(file.filename()) && !is_input(file))
      fs::remove(file);
  }
  auto list = read_list(folder_);
  std::erase_if(list, [&](const auto& entry) { return !fs::exists(folder_ / entry.first); });
  for (const std::string& name : names_) {
    if (!is_stream(folder_ / name)) list[name] = {owner_, checksum_of(folder_ / name)};
  }
  latent::StagedFiles files;
  files.add(folder_ / list_name, [&](std::ostream& out) {
    for (const auto& [name, entry] : list)
      out << entry.owner << ' ' << entry.checksum << ' ' << std::quoted(name) << '\n';
  });
  files.commit();
}

void Results::commit(const latent::Team& team) {
  team.together([&] { check(); });  // again, since a fit may take hours
  {
    const std::scoped_lock lock(finishing);
    team.together([&] { files_.commit(); });
    team.together([&] {
      if (team.rank() == 0) update_list();
    });
  }
  // A model's own files would only bury the others.
  std::vector<std::string> shown = names_;
  if (const auto model = std::ranges::find(shown, "labels.txt"); model != shown.end()) {
    shown.erase(model, shown.end());
    shown.emplace_back("the model");
  }
  std::cout << "Saved ";
  for (std::size_t i = 0; i < shown.size(); ++i)
    std::cout << (i == 0 ? "" : i + 1 < shown.size() ? ", " : " and ") << shown[i];
  std::cout << (folder_.empty() ? "" : " in " + folder_.string()) << '\n';
}

}  // namespace examples
