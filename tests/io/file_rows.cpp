#include <latent/core/random.hpp>
#include <latent/io.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

namespace fs = std::filesystem;

static_assert(RowSource<NpyRows<float>> && SparseRowSource<CsrRows<double>>);

template <class Source>
Matrix<double> one_pass(const Source& source) {
  Matrix<double> all = Matrix<double>::Zero(source.rows(), source.cols());
  source.for_each_chunk([&](const typename Source::Chunk& chunk, Index first) {
    if constexpr (SparseRowSource<Source>) {
      for (Index i = 0; i < chunk.rows(); ++i) {
        const auto [columns, values, size] = chunk.row(i);
        for (Index e = 0; e < size; ++e) all(first + i, columns[e]) = values[e];
      }
    } else {
      all.middleRows(first, chunk.rows()) = chunk.template cast<double>();
    }
  });
  return all;
}

template <class Source>
std::vector<Index> chunk_starts(const Source& source) {
  std::vector<Index> starts;
  source.for_each_chunk([&](const auto&, Index first) { starts.push_back(first); });
  return starts;
}

Matrix<double> small_counts(Index rows, Index cols) {
  return Random(1).normal_matrix(rows, cols).array().round().max(0);
}

/// Changes a file's last byte, but neither its size nor its time.
void tamper_with(const fs::path& path) {
  const auto time = fs::last_write_time(path);
  std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(-1, std::ios::end).put('\x3e');
  fs::last_write_time(path, time);
}

TEST_CASE("Shards give the rows and the chunks of the whole, at any budget and in any part") {
  const ScratchFolder folder;
  const Matrix<double> x = small_counts(rows_per_chunk + 900, 2);
  std::vector<fs::path> dense;
  std::vector<fs::path> sparse;
  for (const Range part : {Range{0, 700}, {700, 700}, {700, 701}, {701, x.rows()}}) {
    write_npy(dense.emplace_back(folder / concat(part.size(), ".npy")), detail::rows_in(x, part).cast<std::int16_t>());
    write_csr(sparse.emplace_back(folder / concat(part.size())), detail::rows_in(x, part));
  }
  const auto check = [&](const auto& source, const Matrix<double>& expected) {
    CHECK(chunk_starts(source) == chunk_starts(rows_of(expected)));
    CHECK(max_difference(one_pass(source), expected) == 0);
  };
  for (const Index memory : {0, 1 << 19, 1 << 28}) {
    check(NpyRows<double>(dense, {.memory = memory}), x);
    check(CsrRows<float>(sparse, {.memory = memory}), x);
  }
  const Matrix<double> second = detail::rows_in(x, {x.rows() / 60, x.rows() / 30});
  check(NpyRows<double>(dense, {.part = 1, .parts = 60}), second);
  check(CsrRows<float>(sparse, {.part = 1, .parts = 60}), second);
  check(NpyRows<double>({dense[2], dense[1]}, {.part = 0, .parts = 2}), Matrix<double>(0, 2));
  CHECK(CsrRows<float>(sparse, {.columns = 5}).cols() == 5);
}

TEST_CASE("A chunk of long rows is cut down to size") {
  const Range chunk = chunk_at(10, 100000, [](Range rows) { return 5000 * rows.size(); });
  CHECK((chunk.begin == 10 && chunk.size() == 1024));
  CHECK(chunk_at(3, 9, [](Range) { return 2 * entries_per_chunk; }).size() == 1);
}

TEST_CASE("A file in Fortran order gives its rows") {
  const ScratchFolder folder;
  const Matrix<double> x = small_counts(7, 3);
  std::ostringstream bytes;
  write_npy(bytes, x.transpose());
  std::string text = bytes.str();
  const std::string_view old = "False, 'shape': (3,7,";
  std::ofstream(folder / "x.npy", std::ios::binary)
      << text.replace(text.find(old), old.size(), "True , 'shape': (7,3,");
  CHECK(max_difference(one_pass(NpyRows<double>(folder / "x.npy", {.part = 1, .parts = 2})), x.bottomRows(4)) == 0);
}

TEST_CASE("A shard that is missing, truncated, changed or unlike the others is named") {
  const ScratchFolder folder;
  const auto pass = [&](Index memory = 0) {
    return NpyRows<double>({folder / "a.npy", folder / "b.npy"}, {.memory = memory});
  };
  write_npy(folder / "a.npy", small_counts(50, 3));
  CHECK_REJECTS("b.npy: cannot be opened", one_pass(pass()));
  write_npy(folder / "b.npy", small_counts(50, 4));
  CHECK_REJECTS("b.npy: has 4 columns, but must have 3", one_pass(pass()));
  fs::resize_file(folder / "b.npy", 500);
  CHECK_REJECTS("b.npy: the file is truncated", one_pass(pass()));

  const auto second_pass = [&](Index memory, const std::function<void(const fs::path&)>& change) {
    write_npy(folder / "b.npy", small_counts(50, 3));
    const auto rows = pass(memory);
    one_pass(rows);
    change(folder / "b.npy");
    one_pass(rows);
  };
  CHECK_REJECTS("b.npy: the file was changed", second_pass(0, tamper_with));
  CHECK_REJECTS("b.npy: the file was truncated",
                second_pass(1 << 20, [](const fs::path& b) { fs::resize_file(b, 500); }));
  CHECK_REJECTS("b.npy: the file has gone missing", second_pass(1 << 20, [](const fs::path& b) { fs::remove(b); }));
}

TEST_CASE("CSR arrays that do not fit together are refused") {
  const ScratchFolder folder;
  const auto with = [&](const std::string& file, const auto& values) {
    write_csr(folder / "x", Matrix<double>{{1, 0, 2}, {0, 3, 0}});
    write_npy(folder / "x" / file, values);
    return one_pass(CsrRows<double>(folder / "x"));
  };
  CHECK(with("indices.npy", Vector<std::int64_t>{{2, 1, 0}}) == Matrix<double>{{0, 2, 1}, {3, 0, 0}});
  CHECK_REJECTS("x: the matrix stores column 3 in row 0", with("indices.npy", Vector<int>{{0, 3, 1}}));
  CHECK_REJECTS("indices.npy: the array holds 4294967296",
                with("indices.npy", Vector<std::int64_t>{{0, 1LL << 32, 1}}));
  CHECK_REJECTS("indptr.npy: must ascend", with("indptr.npy", Vector<int>{{0, 4, 3}}));
  CHECK_REJECTS("indptr.npy: has 2 entries", with("indptr.npy", Eigen::Vector2i(0, 3)));
  CHECK_REJECTS("data.npy: has 2 entries", with("data.npy", Eigen::Vector2d(1, 2)));
  CHECK_REJECTS("shape.npy: must hold", with("shape.npy", Eigen::Vector2i(2, -3)));
  CHECK_REJECTS("y: is missing", CsrRows<double>(folder / "y").rows());
}

TEST_CASE("A converted file has the counts that reading it gives, or leaves the old ones") {
  const ScratchFolder folder;
  const auto from_uci = [&](const std::string& text) {
    std::istringstream stream(text);
    convert_uci<float>(stream, folder / "x");
    return one_pass(CsrRows<float>(folder / "x"));
  };
  const Matrix<double> counts{{0, 0, 0}, {2, 0, 7}, {0, 1, 0}, {0, 0, 0}};
  CHECK(max_difference(from_uci("4\n3\n4\n2 3 4\n2 1 2\n2 3 3\n3 2 1\n"), counts) == 0);
  CHECK_REJECTS("line 5: document 1 follows document 2", from_uci("2\n3\n2\n2 1 1\n1 1 1\n"));
  CHECK_REJECTS("may be empty", from_uci("2000000000\n3\n1\n2000000000 1 1\n"));
  CHECK(max_difference(one_pass(CsrRows<float>(folder / "x")), counts) == 0);

  std::istringstream ldac("0\n2 2:7 0:2\n1 1:1\n0\n");
  convert_ldac<float>(ldac, folder / "y");
  CHECK(max_difference(one_pass(CsrRows<float>(folder / "y")), counts) == 0);
}

}  // namespace
}  // namespace latent
