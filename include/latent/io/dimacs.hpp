#pragma once

#include <latent/core/cnf.hpp>
#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/sparse_builder.hpp>
#include <utility>
#include <vector>

namespace latent {

/// Reads DIMACS: a line "p cnf variables clauses", then each clause's literals and a 0. Lines that start with c are
/// comments, and one that starts with % ends the file.
inline Cnf read_dimacs(std::istream& stream) {
  detail::LineReader reader(stream, "cC");
  if (!reader.next_line() || detail::ascii_lower(reader.field("p")) != "p" ||
      detail::ascii_lower(reader.field("cnf")) != "cnf") {
    reader.fail("a formula must start with \"p cnf\" and its numbers of variables and clauses");
  }
  const Index header_line = reader.line_number();
  Cnf formula{reader.integer("the number of variables", 0, detail::max_sparse_index / 2)};
  const Index promised = reader.integer("the number of clauses", 0, detail::max_sparse_index);
  reader.expect_line_end();

  std::vector<int> clause;
  Index literals = 0;
  while (reader.next_line() && !detail::trim(reader.rest()).starts_with('%')) {
    for (; !reader.at_line_end(); ++literals) {
      const auto literal = static_cast<int>(reader.integer("a literal", -formula.variables, formula.variables));
      literal != 0 ? clause.push_back(literal) : formula.clauses.push_back(std::exchange(clause, {}));
    }
  }
  if (!clause.empty()) reader.fail("the last clause does not end with 0; is the file cut short?");
  if (std::ssize(formula.clauses) != promised)
    reader.fail("the file holds ", formula.clauses.size(), " clauses, but its header promises ", promised);
  detail::check_empty_room({promised, formula.variables, header_line}, literals);
  return formula;
}

inline Cnf read_dimacs(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_dimacs(stream); });
}

}  // namespace latent
