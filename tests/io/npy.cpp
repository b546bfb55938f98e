#include <latent/io.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

using namespace std::string_literals;

std::string npy_bytes(const std::string& type, const std::string& order, const std::string& shape,
                      const std::string& data) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
}

Matrix<double> npy_from(const std::string& bytes) {
  std::istringstream stream(bytes);
  return read_npy<double>(stream);
}

TEST_CASE("npy files of any number type, byte order and layout are read") {
  const Matrix<double> expected{{1, 2, 3}, {4, 5, 6}};
  CHECK(npy_from(npy_bytes("|u1", "False", "(2, 3)", "\1\2\3\4\5\6")) == expected);
  CHECK(npy_from(npy_bytes("|i1", "True", "(2, 3)", "\1\4\2\5\3\6")) == expected);
  CHECK(npy_from(npy_bytes(">i2", "False", "(2,)", "\1\2\xff\xfe")) == Eigen::Vector2d(258, -2));
  CHECK(npy_from(npy_bytes("<f4", "False", "()", "\0\0\xc0\x3f"s))(0, 0) == 1.5);
  CHECK(npy_from(npy_bytes("<f8", "False", "(0, 4)", "")).cols() == 4);

  std::istringstream cube(npy_bytes("|u1", "True", "(2, 2, 2)", "\1\5\3\7\2\6\4\10"));
  CHECK(read_npy_array<double>(cube).values == Matrix<double>{{1, 2}, {3, 4}, {5, 6}, {7, 8}});
}

TEST_CASE("An npy file is read from a stream that cannot seek") {
  struct Pipe : std::streambuf {
    explicit Pipe(std::string& bytes) { setg(bytes.data(), bytes.data(), bytes.data() + bytes.size()); }
  };
  std::string bytes = npy_bytes("|u1", "False", "(2,)", "\1\2");
  Pipe pipe(bytes);
  std::istream stream(&pipe);
  CHECK(read_npy<double>(stream) == Eigen::Vector2d(1, 2));
}

TEST_CASE("Written npy files read back, and have NumPy's layout") {
  const ScratchFolder folder;
  const Eigen::MatrixXd x{{1.0 / 3, 2, 3}, {4, 5, 1e300}};
  write_npy(folder / "x.npy", x);
  CHECK(read_npy<double>(folder / "x.npy") == x);
  CHECK(file_text(folder / "x.npy").size() == 128 + 6 * 8);
  CHECK_REJECTS("too large for a float", read_npy<float>(folder / "x.npy"));
  write_npy(folder / "x.npy", x.row(0));
  CHECK(read_npy<double>(folder / "x.npy") == x.row(0).transpose());
  write_npy(folder / "x.npy", Eigen::Vector3i(1, -2, 3));
  CHECK(file_text(folder / "x.npy").find("i4', 'fortran_order': False, 'shape': (3,)}") != std::string::npos);
  CHECK(folder.file_count() == 1);
}

TEST_CASE("Half precision is read exactly") {
  // 1, -2.5, the largest, the smallest, and NaN.
  const auto values = npy_from(npy_bytes(">f2", "False", "(5,)", "\x3C\0\xC1\0\x7B\xFF\0\x01\x7E\0"s));
  CHECK(max_difference(values.topRows(4), Eigen::Vector4d(1, -2.5, 65504, 0x1p-24)) == 0);
  CHECK(std::isnan(values(4, 0)));
}

TEST_CASE("Bad npy files are refused") {
  CHECK_REJECTS("promises 1e+18 entries", npy_from(npy_bytes("<f8", "False", "(1000000000, 1000000000)", "")));
  CHECK_REJECTS(sizeof(Index) == 8 ? "promises" : "must hold sizes",
                npy_from(npy_bytes("<f8", "False", "(4294967296, 4294967296)", "")));
  CHECK_REJECTS("holds 5 bytes", npy_from(npy_bytes("|u1", "False", "(2, 3)", "12345")));
  CHECK_REJECTS("\"c16\"", npy_from(npy_bytes("<c16", "False", "(0,)", "")));
  CHECK_REJECTS("\"-1\"", npy_from(npy_bytes("<f8", "False", "(-1,)", "")));
  CHECK_REJECTS("3 dimensions", npy_from(npy_bytes("|u1", "False", "(1, 1, 1)", "1")));
  CHECK_REJECTS("not an npy file", npy_from("1,2,3\n4,5,6\n"));
  CHECK_REJECTS("ends inside", npy_from("\x93NUMPY\x01\x00\x76\x00{'descr"s));
}

TEST_CASE("Staged files replace nothing unless all of them are written") {
  const ScratchFolder folder;
  std::ofstream(folder / "old") << "kept";
  const auto attempt = [&] {
    StagedFiles files;
    files.add(folder / "old", [](std::ostream& out) { out << "new"; });
    files.add(folder / "no/such/folder", [](std::ostream& out) { out << "new"; });
    files.commit();
  };
  CHECK_THROWS_AS(attempt(), std::runtime_error);
  CHECK(file_text(folder / "old") == "kept");
  CHECK(folder.file_count() == 1);
}

}  // namespace
}  // namespace latent
