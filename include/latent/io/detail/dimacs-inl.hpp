#pragma once

#include <istream>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/dimacs.hpp>
#include <latent/io/line_reader.hpp>
#include <utility>
#include <vector>

namespace latent {

LATENT_LINKED Cnf read_dimacs(std::istream& stream) {
  LineReader reader(stream, "cC");
  if (!reader.next_line() || ascii_lower(reader.field("p")) != "p" || ascii_lower(reader.field("cnf")) != "cnf") {
    reader.fail("a formula must start with \"p cnf\" and its numbers of variables and clauses");
  }
  const Index header_line = reader.line_number();
  Cnf formula{reader.integer("the number of variables", 0, detail::max_sparse_index / 2)};
  const Index promised = reader.integer("the number of clauses", 0, detail::max_sparse_index);
  reader.expect_line_end();

  std::vector<int> clause;
  Index literals = 0;
  while (reader.next_line() && !trim(reader.rest()).starts_with('%')) {
    for (; !reader.at_line_end(); ++literals) {
      const auto literal = static_cast<int>(reader.integer("a literal", -formula.variables, formula.variables));
      literal != 0 ? clause.push_back(literal) : formula.clauses.push_back(std::exchange(clause, {}));
    }
  }
  if (!clause.empty()) formula.clauses.push_back(clause);  // the format lets the last one go without its 0
  if (std::ssize(formula.clauses) != promised)
    reader.fail("the file holds ", formula.clauses.size(), " clauses, but its header promises ", promised);
  detail::check_empty_room({promised, formula.variables, header_line}, literals);
  return formula;
}

}  // namespace latent
