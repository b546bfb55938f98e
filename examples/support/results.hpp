#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <functional>
#include <latent/core/team.hpp>
#include <latent/io/files.hpp>
#include <string>
#include <vector>

namespace examples {

struct OutputOptions {
  std::string path;
  bool force = false;
  bool is_given = false;
};

/// Adds --output and --force.
void add_output_options(CLI::App& app, OutputOptions& options, const std::string& help = "Folder for the results");

/// From now on, a signal that ends the program first removes its temporary files. Call it before any thread starts.
void clean_up_on_signals();

/// Whether one of the programs wrote this file, and nothing has changed it since.
bool is_result(const std::filesystem::path& file);

/// The files that a run writes, all or none. They replace only what the same program wrote before, which it knows by a
/// hidden list of checksums beside them. Make it after reading the input and before the fit: it refuses at once.
class Results {
 public:
  /// Knows a file in the folder as the program's own, although the list lacks it.
  using Recognise = std::function<bool(const std::filesystem::path&)>;

  /// Files in the output folder. The program's earlier results there are removed if these do not replace them.
  static Results in_folder(const std::string& program, const OutputOptions& options, std::vector<std::string> names,
                           const Recognise& recognise = {});
  /// The output is one file, or with `names`, these stand in its place.
  static Results in_file(const std::string& program, const OutputOptions& options, std::vector<std::string> names = {});

  /// Of one of the names; by default the first.
  void add(const std::string& name, const std::function<void(std::ostream&)>& write);
  void add(const std::function<void(std::ostream&)>& write) { add(names_.front(), write); }
  /// For a library call that stages files of those names.
  latent::StagedFiles& staged() { return files_; }

  /// Puts the files in place, and says so. In a team, each member has added some.
  void commit(const latent::Team& team = {});

 private:
  Results(std::string owner, std::filesystem::path folder, std::vector<std::string> names, bool force, bool is_folder,
          Recognise recognise);

  [[nodiscard]] bool is_own(const std::string& name) const;
  void check() const;
  void update_list() const;

  std::string owner_;
  std::filesystem::path folder_;
  std::vector<std::string> names_;
  bool force_;
  bool is_folder_;
  Recognise recognise_;
  latent::StagedFiles files_;
};

}  // namespace examples
