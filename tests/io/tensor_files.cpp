#include <latent/io.hpp>
#include <sstream>

#include "support/testing.hpp"

namespace latent {
namespace {

SparseTensor<double> tns(const std::string& text) {
  std::istringstream stream(text);
  return read_tns<double>(stream);
}

TEST_CASE("A tns file gives the same tensor however it was saved") {
  for (const std::string text :
       {"1 3 2 1.5\n2 1 1 -4\n", "# counts\r\n\r\n2\t1\t1\t-4e0\r\n1 3 2 1 # one\r\n1 3 2 0.5",
        "My data\ni,j,k,value\n1, 3, 2, 1.5\n,,,\n2,1,1,-4\n", "\"1\";3.0;2e+00;1.5\n2;1;1;-4;\n"}) {
    CAPTURE(text);
    const SparseTensor<double> t = tns(text);
    CHECK(t.shape() == Shape{2, 3, 2});
    CHECK(t.indices() == Matrix<Index>{{0, 2, 1}, {1, 0, 0}});
    CHECK(t.values() == Vector<double>{{1.5, -4}});
  }
}

TEST_CASE("A bad tns file is refused with its line and cause") {
  CHECK_REJECTS("line 2: the row has 3 cells, but the table has 4", tns("1 1 1 2\n1 2 3\n1 2 2 4\n"));
  CHECK_REJECTS("line 1: an index is \"0\"", tns("0 1 1 2\n"));
  CHECK_REJECTS("decimals or thousands", tns("1 1 1 1,500\n1 1 2 20\n"));
  CHECK_REJECTS("line 2: column 4 is \"nan\"", tns("1 1 1 1\n1 1 2 nan\n"));
  CHECK_REJECTS("no numbers", tns("# nothing\n"));
  CHECK_REJECTS("slices of a mode may be empty", tns("1 2000000000 1 1\n"));
}

TEST_CASE("A tensor comes back whole from an npy file") {
  const ScratchFolder folder;
  const Tensor<float> t({2, 3, 1, 2}, Vector<float>::LinSpaced(12, 1, 12));
  write_npy(folder / "t.npy", t);
  const Tensor<double> back = read_npy_tensor<double>(folder / "t.npy");
  CHECK(back.shape() == t.shape());
  CHECK(back(1, 2, 0, 0) == 11);
  CHECK(max_difference(back.values(), t.values()) == 0);
}

}  // namespace
}  // namespace latent
