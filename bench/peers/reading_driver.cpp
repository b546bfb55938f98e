// Times read_table on a file, and saves the numbers that it found.
#include <latent/io/csv.hpp>
#include <latent/io/npy.hpp>

#include "measure.hpp"
#include "support/program.hpp"

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  return examples::run_program(
      argc, argv,
      [&](CLI::App& app) {
        app.add_option("table", input)->required();
        app.add_option("numbers", output)->required();
      },
      [&] {
        latent::Table<double> table;
        latent::bench::print_cost([&] { table = latent::read_table<double>(std::filesystem::path(input)); });
        latent::write_npy(output, table.values);
      });
}
