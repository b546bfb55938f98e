#include <latent/io.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

SparseMatrix<double> market_from(const std::string& kind, const std::string& body) {
  std::istringstream stream("%%MatrixMarket matrix " + kind + "\n% a comment\n" + body);
  return read_matrix_market<double>(stream);
}

Matrix<double> uci_from(const std::string& text) {
  std::istringstream stream(text);
  return read_uci<double>(stream);
}

Matrix<double> ldac_from(const std::string& text, Index words = 0) {
  std::istringstream stream(text);
  return read_ldac<double>(stream, words);
}

TEST_CASE("Every kind of Matrix Market file is read") {
  const auto reads_as = [](const std::string& kind, const std::string& body, const Matrix<double>& expected) {
    return max_difference(Matrix<double>(market_from(kind, body)), expected) == 0;
  };
  CHECK(
      reads_as("coordinate real general", "2 3 3\n2 3 1.5\n\n1 1 2\n2 3 1\n", Matrix<double>{{2, 0, 0}, {0, 0, 2.5}}));
  CHECK(reads_as("Coordinate INTEGER Symmetric", "2 2 2\r\n1 1 5\r\n2 1 3\r\n", Matrix<double>{{5, 3}, {3, 0}}));
  CHECK(reads_as("coordinate pattern symmetric", "2 2 1\n2 1\n", Matrix<double>{{0, 1}, {1, 0}}));
  CHECK(reads_as("coordinate real skew-symmetric", "2 2 1\n2 1 3\n", Matrix<double>{{0, -3}, {3, 0}}));
  CHECK(reads_as("array real general", "2 3\n1\n2\n3\n4\n5\n6\n", Matrix<double>{{1, 3, 5}, {2, 4, 6}}));
  CHECK(reads_as("array real symmetric", "2 2\n1\n2\n3\n", Matrix<double>{{1, 2}, {2, 3}}));
  CHECK(reads_as("array real skew-symmetric", "3 3\n1\n2\n3\n", Matrix<double>{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
  CHECK(market_from("coordinate real general", "2 2 1\n1 1 0\n").nonZeros() == 1);
}

TEST_CASE("A bad Matrix Market file is refused, with its line") {
  const std::string general = "coordinate real general";
  CHECK_REJECTS("line 1: the field is \"complex\"", market_from("coordinate complex general", ""));
  CHECK_REJECTS("line 4: the row is \"0\"", market_from(general, "2 2 1\n0 1 1\n"));
  CHECK_REJECTS("line 4: the line ends where the value", market_from(general, "2 2 1\n1 1\n"));
  CHECK_REJECTS("line 5: the file goes on", market_from(general, "2 2 1\n1 1 1\n2 2 2\n"));
  CHECK_REJECTS("promises 2000000000", market_from(general, "2 2 2000000000\n1 1 1\n"));
  CHECK_REJECTS("promises 4000000000000000000", market_from("array real general", "2000000000 2000000000\n1\n"));
  CHECK_REJECTS("line 3: the shape is 2000000000 x 2", market_from(general, "2000000000 2 1\n1 1 1\n"));
  CHECK_REJECTS("line 5: a symmetric file", market_from("coordinate real symmetric", "2 2 2\n1 2 1\n2 1 1\n"));
}

TEST_CASE("UCI and LDA-C files are read, with their empty documents") {
  const Matrix<double> expected{{0, 2, 1}, {0, 0, 0}, {4, 0, 0}};
  CHECK(uci_from("3\n3\n3\n1 2 2\n3 1 4\n1 3 1\n") == expected);
  CHECK(uci_from("\xEF\xBB\xBF"
                 "3 3 3\r\n\r\n1\t2\t2\r\n3 1 4 \r\n1 3 1") == expected);
  CHECK(ldac_from("2 2:1 1:2\n0\n\n1 0:4\n") == expected);
  CHECK(ldac_from("1 0:4\n", 7).cols() == 7);

  std::istringstream words(
      "\xEF\xBB\xBF"
      "tea \r\n\r\nnew york\r\n#hash");
  CHECK(read_vocabulary(words) == std::vector<std::string>{"tea", "new york", "#hash"});
}

TEST_CASE("Bad UCI and LDA-C files are refused, with their lines") {
  CHECK_REJECTS("line 4: the word is \"4\"", uci_from("3\n3\n1\n1 4 2\n"));
  CHECK_REJECTS("line 4: the count is -2", uci_from("3\n3\n1\n1 1 -2\n"));
  CHECK_REJECTS("line 4: there is more", uci_from("3\n3\n1\n1 1 2 3\n"));
  CHECK_REJECTS("ends after 1 entries", uci_from("3\n3\n2000000000\n1 1 2\n"));
  CHECK_REJECTS("line 1: the file ends", uci_from(""));
  CHECK_REJECTS("line 2: the line promises 3 words, but holds 1", ldac_from("1 0:1\n3 0:1\n"));
  CHECK_REJECTS("line 1: \"7\" is not of the form", ldac_from("1 7\n"));
  CHECK_REJECTS("line 1: the word is \"7\"", ldac_from("1 7:1\n", 7));
  CHECK_REJECTS("line 2: the shape", ldac_from("0\n1 2000000000:1\n"));
  CHECK_REJECTS("no-such-file: cannot be opened", read_uci<double>("no-such-file"));
}

TEST_CASE("A Matrix Market file that was written reads back the same") {
  const Matrix<double> dense{{0, 1.0 / 3, 0}, {0, 0, 0}, {-2e-300, 0, 0}};
  std::stringstream file;
  write_matrix_market(file, SparseMatrix<double>(dense.sparseView(0, 0)));
  CHECK(max_difference(Matrix<double>(read_matrix_market<double>(file)), dense) == 0);
}

}  // namespace
}  // namespace latent
