#include <latent/io.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

Table<double> table_from(const std::string& text, const CsvOptions& options = {}) {
  std::istringstream stream(text);
  return read_table<double>(stream, options);
}

TEST_CASE("A table reads the same however it was saved") {
  for (const char* text : {
           "1.5,2\n-3,4e2\n5,6\n",
           "1.5,2\r\n-3,400\r\n5,6",
           "1.5,2\r-3,400\r5,6\r",
           "\uFEFF1.5\t2\n-3\t400\n5\t6\n",
           "  1.5   2\n -3  4E+02\n+5 6\n",
           "1,5;2\n-3;400\n5;6\n",
           "\"1,5\",\"2\"\n\"-3\",\"400\"\n\"5\",\"6\"\n",
           "a, b\n1.5 , 2\n\n,\n-3, 400\n5, 6\n\n",
           "a,b,,\n1.5,2,,\n-3,400,,\n5,6,,\n",
           "sep=;\nSurvey of 2024, final;\n;\na;b\n1.5;2\n-3;400\n5;6\n",
           "Run 7 of 12\na b\n1.5 2\n-3 400\n5 6\n",
           "# made by a script\n1.5 2\n-3 400\n5 6\n",
           "name,a,b\n\"x, \"\"y\"\"\",1.5,2\n\"two\nlines\",-3,400\nz9,5,6\n",
           ",0,1\n0,1.5,2\n1,-3,400\n2,5,6\n",
           "\"\",\"a\",\"b\"\n\"1\",1.5,2\n\"2\",-3,400\n\"3\",5,6\n",
           "a,kind,b,note\n1.5,x,2,fine\n-3,y,400,fine\n5,z,6,odd\n",
           ",a,,b\n,1.5,,2\n,-3,,400\n,5,,6\n",
           "id,a,b\nx,1.5,2\ny,-3,400\nz,5,6\nTotal,3.5,408\n",
           "a b\nx 1.5 2\ny -3 400\nz 5 6\n",
           "x 1,5 2,0\ny -3,0 400\nz 5,0 6\n",
           "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" -3 400\n\"7\" 5 6\n",
           "day,a,b\n2024-01-30,1.5,2\n2024-01-31,-3,400\n2024-02-01,5,6\n",
           "31.01.2024;12:00;1,5;2\n1.2.2024;12:30;-3;400\n2.2.2024;13:00;5;6\n",
           "Проба 0,1.5,2\n試料1,-3,400\nПроба 2,5,6\n",
           "a,b,note\n1.5,2,\n-3,400,odd\n5,6,\n",
           "Survey;2024;\nsite;a;b\nx;1,5;2\ny;-3;400\nz;5;6\n",
       }) {
    INFO(text);
    CHECK(max_difference(table_from(text).values, Matrix<double>{{1.5, 2}, {-3, 400}, {5, 6}}) == 0);
  }
  CHECK(table_from("x\n1\n2\n").values == Eigen::Vector2d(1, 2));
  CHECK(table_from("Title\n\"\"\nx\n1\n2\n").values == Eigen::Vector2d(1, 2));
  CHECK(table_from("site,y\nSite A 1,5\nSite A 2,7\n").values == Eigen::Vector2d(5, 7));
  CHECK(table_from("from to y\nSite A 1,5\nSite B 2,5\n").values == Eigen::Vector2d(1.5, 2.5));
}

TEST_CASE("Names are kept, and a header of numbers can be declared") {
  CHECK(table_from("hour,level\n-,m\n0,1\n").column_names[1] == "level");
  CHECK(table_from("Tides, Halifax\nt,y\n0,1\n").column_names[1] == "y");
  const Table<double> table = table_from("Title\nid,a,b\n-,kg,m\nx,1,2\ny,3,4\n");
  CHECK(table.column_names == std::vector<std::string>{"a", "b"});
  CHECK(table.row_names == std::vector<std::string>{"x", "y"});
  const Table<double> spectra = table_from("450,460\n1,2\n", {.header = Header::present});
  CHECK(spectra.column_names == std::vector<std::string>{"450", "460"});
  CHECK(spectra.values.rows() == 1);
  CHECK(table_from("doc,ant,bee,2024\nd1,1,2,3\n").column_names == std::vector<std::string>{"ant", "bee", "2024"});
  CHECK(table_from("Well,a\n0A,1\n7,2\n", {.ignored = {"well"}}).values == Eigen::Vector2d(1, 2));
  CHECK(table_from("# 450,460\n1,2\n", {.header = Header::present}).column_names == spectra.column_names);
}

TEST_CASE("A doubtful table is refused, with its line") {
  CHECK_REJECTS("line 3: the row has 1 cells", table_from("1,2\n3,4\n5\n"));
  CHECK_REJECTS("line 3: column 2 is \"x\"", table_from("1,2\n\n3,x\n"));
  CHECK_REJECTS("line 1: column 2 is \"x\"", table_from("1,x\n3,4\n"));
  CHECK_REJECTS("line 1: column 1 is \"x\"", table_from("x,2\n3,4\n5,6\n"));
  CHECK_REJECTS("line 2: column 2 is \"5 kg\"", table_from("a,b\n1,5 kg\n3,4 kg\n"));
  CHECK_REJECTS("CsvOptions::header", table_from(",2\n3,4\n7,6\n"));
  CHECK_REJECTS("line 2: column 2 is empty", table_from("1,2,3\n4,,6\n"));
  CHECK_REJECTS("line 1: column 1 is \"NA\"", table_from("NA,NA\n1,2\n"));
  CHECK_REJECTS("line 2: column 1 is \"nan\"", table_from("1,2\nnan,3\n"));
  CHECK_REJECTS("line 1: column 1 is \"12%\"", table_from("12%,1\n13%,2\n"));
  CHECK_REJECTS("decimals or thousands", table_from("1,234\t5\n6\t7,000\n"));
  CHECK_REJECTS("with different decimal marks", table_from("0,5;1\n1.234;2\n"));
  CHECK_REJECTS("line 2: below a single heading", table_from("level\n1,5\n2,25\n"));
  CHECK_REJECTS("line 1: \"site,2021,2022,2023\" could be a header",
                table_from("site,2021,2022,2023\nx,1,2,4\ny,2,1,7\n"));
  CHECK_REJECTS("could part two cells or mark decimals", table_from("Site A 1,5\nSite A 2,7\n"));
  CHECK_REJECTS("column 1 is \"1:23\"", table_from("lap,pulse\n1:23,150\n1:31,160\n"));
  CHECK_REJECTS("column 2 is \"02:15:33\"", table_from("age,finish\n31,02:15:33\n40,02:51:07\n"));
  CHECK_REJECTS("line 2: column 1 is \"#DIV/0!\"", table_from("level\n#DIV/0!\n1\n2\n"));
  CHECK_REJECTS("line 2: column 1 is \"９\"", table_from("level\n９\n1\n2\n"));
  CHECK_REJECTS("line 3: column 1 is empty", table_from("level\n1.5\n\"\"\n2.5\n"));
  CHECK_REJECTS("column 1 is \"1.234.567\"", table_from("1.234.567;1\n2.345.678;2\n"));
  CHECK_REJECTS("no column named \"c\"", table_from("a,b\n1,2\n", {.ignored = {"c"}}));
  CHECK_REJECTS(R"(line 2: column 1 is ""3")", table_from("1,2\n\"3,4\n"));
  CHECK_REJECTS("UTF-16", table_from(std::string("\xFF\xFE"
                                                 "1\0,\0",
                                                 6)));
  CHECK_REJECTS("no numbers", table_from("a,b\n"));
  CHECK_REJECTS("no numbers", table_from(""));
}

TEST_CASE("A written table reads back exactly, and its names cannot run as formulas") {
  const Table<double> table{Matrix<double>{{1.0 / 3, 1e-300}, {-2, 7}}, {"a,\"b\"", "=1+1"}, {"x", "@y"}};
  std::stringstream text;
  write_csv(text, table);
  const Table<double> back = read_table<double>(text);
  CHECK(back.values == table.values);
  CHECK(back.column_names == std::vector<std::string>{"a,\"b\"", "'=1+1"});
  CHECK(back.row_names == std::vector<std::string>{"x", "'@y"});
}

TEST_CASE("A semicolon inside quotes is not the separator") {
  std::istringstream text("1,\"a; b\",2\n3,\"c; d\",4\n");
  CHECK(max_difference(read_csv<double>(text), Matrix<double>{{1, 2}, {3, 4}}) == 0);
}

}  // namespace
}  // namespace latent
