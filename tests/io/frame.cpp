#include <latent/core/random.hpp>
#include <latent/io.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

using Strings = std::vector<std::string>;

Table<double> table_in(const std::string& text, const CsvOptions& options = {}) {
  return table_of<double>(Frame(Text(text), options));
}

Strings reasons(const Table<double>& table) {
  Strings all;
  for (const SetAside& part : table.set_aside) all.push_back(to_string(part));
  return all;
}

TEST_CASE("A column's type comes from all its rows") {
  using enum ColumnType;
  const Frame frame(
      Text(",day,at,film,id,n,\n0,1970-01-03T06:00+01:00,18:00,1917,9007199254740993,NA,\n"
           "4,31.12.1969,00:00:00,12 Angry Men,7,?,\n9,1971/01/01,06:00,2020Q1,8,2,\n"));
  std::vector<ColumnType> types(frame.cols());
  for (Index j = 0; j < frame.cols(); ++j) types[j] = frame.type(j);
  CHECK(types == std::vector{index, date, time, text, text, number, empty});
  CHECK(max_difference(frame.numbers({1, 2}), Matrix<double>{{2 + 5.0 / 24, 0.75}, {-1, 0}, {365, 0.25}}) < 1e-12);
  CHECK(frame.text(4) == Strings{"9007199254740993", "7", "8"});
}

TEST_CASE("The separator is the one under which the header and the rows agree") {
  CHECK(table_in("gene,n\nA|10,3\nB|11,4\n").values == Eigen::Vector2d(3, 4));
  CHECK(table_in("n,tags\n3,a;b\n4,c;d\n").row_names == Strings{"a;b", "c;d"});
  CHECK(table_in("3,a|b\n4,c|d\n").values == Eigen::Vector2d(3, 4));
  CHECK(table_in("name|n\nDoe, J|3\nRoe, K|4\n").row_names == Strings{"Doe, J", "Roe, K"});
  CHECK_REJECTS("CsvOptions::separator", table_in("A|10,3\nB|11,4\n"));
  CHECK(table_in("A|10,3\nB|11,4\n", {.separator = '|'}).values == Eigen::Vector2d(10.3, 11.4));
}

TEST_CASE("A header that is one cell short stands above row names") {
  const Table<double> table = table_in("sea level\tt\n1\t4.5\t6\n2\t7\t8\n");
  CHECK(table.column_names == Strings{"sea level", "t"});
  CHECK(table.row_names == Strings{"1", "2"});
  CHECK(table_in("\"2020\" \"2021\"\n\"say \\\"a\\\" now\" 1 2\n\"b\" 3 5\n").row_names[0] == "say \"a\" now");
  CHECK(table_in("Sea levels\n0.5 1 2\n1.5 3 5\n").values.cols() == 3);
}

TEST_CASE("A first row that could be a header of numbers is refused until it is declared") {
  for (const char* text :
       {"0,1\n4.1,4.2\n0.3,0.6\n", "0,1,2\n170,65,34\n180,70,41\n165,59,28\n174,81,30\n",
        "s,4000,3998,3996\na,8,1,7\nb,7,6,6\n", "450,532,640\n.1,.2,.3\n.2,.1,.4\n.3,.3,.1\n.5,.2,.2\n"}) {
    CAPTURE(text);
    CHECK_REJECTS("CsvOptions::header", table_in(text));
    CHECK(table_in(text, {.header = Header::absent}).values.rows() ==
          table_in(text, {.header = Header::present}).values.rows() + 1);
  }
  CHECK(table_in(",0,1\n2,4.1,4.2\n5,0.3,0.6\n").column_names == Strings{"0", "1"});
  CHECK_REJECTS("CsvOptions::header", table_in("land,2019,2020\na,1.5,2.5\nb,2.5,1\nc,0.5,3.5\nd,1,2.25\n"));
  CHECK(table_in("0,1\n0,2\n1,2\n1,7\n5,2\n").values.rows() == 5);
}

TEST_CASE("Missing values are refused, or read as NaN, wherever they stand") {
  const std::string text = "a,b\n,\nNA,?\n1,nan\n,\n3,4\n";
  CHECK_REJECTS("line 3: column 1 is \"NA\", a missing value", table_in(text));
  CHECK_REJECTS("line 1: column 1 is \"?\"", table_in("?,?,3\n1,2,3\n"));
  const Matrix<double> values = table_in(text, {.allow_missing = true}).values;
  CHECK(max_difference(values.array().isNaN().select(0, values),
                       Matrix<double>{{0, 0}, {0, 0}, {1, 0}, {0, 0}, {3, 4}}) == 0);
}

TEST_CASE("A mark that could separate thousands must be declared") {
  CHECK_REJECTS("CsvOptions::decimal", table_in("n;m\n1.234;1\n987;2\n"));
  CHECK_REJECTS("CsvOptions::decimal", table_in("n\tm\n1.234\t1\n987\t2\n"));
  CHECK(table_in("n;m\n1.234;1\n1.987,5;2\n", {.decimal = ','}).values.col(0) == Eigen::Vector2d(1234, 1987.5));
  CHECK(table_in("n;m\n1.234;1\n1,987.5;2\n", {.decimal = '.'}).values.col(0) == Eigen::Vector2d(1.234, 1987.5));
  CHECK(table_in("n\n1,5\n2,25\n", {.decimal = ','}).values == Eigen::Vector2d(1.5, 2.25));
  CHECK_REJECTS("column 1 is \"1.5\"", table_in("n;m\n1.5;1\n2;2\n", {.decimal = ','}));
}

TEST_CASE("Whatever is left out is listed") {
  const Table<double> table = table_in(
      "#size 2 3\nSurvey\nsite,a,b,c\n-,kg,m,s\nx,1,2,0\n# checked\n,,,\ny,3,4,0\nTotal,4,6,0\n", {.ignored = {"C"}});
  CHECK(table.values == Matrix<double>{{1, 2}, {3, 4}});
  CHECK(reasons(table) == Strings{"line 1 (\"#size 2 3\"): a comment", "line 2 (\"Survey\"): above the rows",
                                  "line 4 (\"-,kg,m,s\"): above the rows", "line 6 (\"# checked\"): a comment",
                                  "line 7 (\",,,\"): an empty row",
                                  "line 9 (\"Total,4,6,0\"): the total of the other rows",
                                  "column 1 (\"site\"): text or ids", "column 4 (\"c\"): not asked for"});
  CHECK(reasons(table_in("1,x\n3,4\n5,x\n7,x\n")) == Strings{"column 2: text or ids"});
  CHECK(table_in("#size 2 3\n1 2 4\n3 4 9\n").values.rows() == 2);
  CHECK(table_in(",host,n\n#0,10.0.0.1,1\n#1,10.0.0.2,2\n").row_names[1] == "#1 10.0.0.2");
  CHECK_REJECTS("line 2: column 1", table_in("a,b,c\nn.d.,n.d.,1.5\n1,2,3\n4,5,7\n"));
  CHECK(table_in("#a,1\n%b,2\nc,3\n").row_names == Strings{"#a", "%b", "c"});
}

TEST_CASE("Columns are chosen by heading or by place") {
  const std::string text = "name,a,\"b,c\",d\nx,1,2,3\ny,4,5,6\n";
  CHECK(table_in(text, {.columns = {"D,2"}}).values == Matrix<double>{{3, 1}, {6, 4}});
  CHECK(table_in(text, {.ignored = {"b,c"}}).column_names == Strings{"a", "d"});
  CHECK_REJECTS("line 2: column 1 is \"x\"", table_in(text, {.columns = {"name"}}));
}

TEST_CASE("Numbers are parsed to the same bits as by the standard library") {
  Random random(5);
  for (int trial = 0; trial < 30000; ++trial) {
    std::string text(1 + random.below(22), '0');
    for (char& digit : text) digit = static_cast<char>('0' + random.below(10));
    if (trial % 8 != 0) text.insert(random.below(std::ssize(text) + 1), ".");
    text = concat(trial % 2 == 0 ? "-" : "", text, trial % 7 == 0 ? concat('e', random.below(60) - 30) : "");
    const std::string line = text + (trial % 3 == 0 ? "" : ",12345678");
    if (detail::scan_decimal(line.data(), line.data() + line.size()).number != parse<double>(text)) FAIL(text);
  }
  // Just above the middle between two doubles, where a long double lands on the middle itself.
  CHECK(table_in("x\n9007199254740993.001\n").values(0, 0) == 9007199254740994.0);
}

TEST_CASE("A large file reads alike on any number of threads, even if quoted cells hold most of its line ends") {
  const ScratchFolder folder;
  for (const std::string note : {"plain", "\"\n\n\n\n\n\n\n\n1,x,2\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\""}) {
    const Index n = 9000;
    std::string text = "a,note,b\n";
    for (Index i = 0; i < n; ++i)
      text += concat(i, ',', note, ",-", i, ".5", std::string(480, ' '), i % 1000 == 7 ? "\n# c\n" : "\n");
    std::ofstream(folder / "large.csv", std::ios::binary) << text;
    for (const int threads : {1, 5}) {
      const Table<double> table = read_table<double>(folder / "large.csv", {.run = {.threads = threads}});
      CHECK(max_difference(table.values.col(1), Vector<double>::LinSpaced(n, -0.5, 0.5 - n)) < 1e-9);
      CHECK(table.set_aside.size() == 10);
      CHECK_REJECTS(concat("line ", 1 + std::ranges::count(text, '\n'), ": the row has 1"),
                    table_in(text + "1\n", {.run = {.threads = threads}}));
    }
  }
}

TEST_CASE("GloVe's vectors need no header, nor DIMACS's last clause its 0") {
  std::istringstream vectors("the 0.5 -1 2\n7 3 4 5\n");
  const Table<double> table = read_word2vec<double>(vectors);
  CHECK(table.row_names == Strings{"the", "7"});
  CHECK(table.values == Matrix<double>{{0.5, -1, 2}, {3, 4, 5}});
  std::istringstream formula("p cnf 3 2\n1 -2 0 3\n2\n");
  CHECK(read_dimacs(formula).clauses == std::vector<std::vector<int>>{{1, -2}, {3, 2}});
}

}  // namespace
}  // namespace latent
