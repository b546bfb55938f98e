#include "support/table_options.hpp"

#include <iostream>

namespace examples {

void add_table_options(CLI::App& app, TableOptions& options) {
  latent::CsvOptions& csv = options.csv;
  const auto add_mark = [&](const char* flag, char& mark, const char* help) {
    const auto set = [flag, &mark](const std::string& name) {
      latent::require(name.size() == 1 || name == "tab" || name == "\\t" || name == "space", flag,
                      " must be one character");
      mark = name.size() == 1 ? name[0] : name == "space" ? ' ' : '\t';
    };
    return app.add_option_function<std::string>(flag, set, help);
  };
  app.parse_complete_callback([&] { csv.run.threads = app.count("--threads") > 0 ? app["--threads"]->as<int>() : 0; });
  const auto add_list = [&](const char* flag, std::vector<std::string>& names, const char* help) {
    return app.add_option(flag, names, help)->allow_extra_args(false);
  };
  CLI::Option* const header = app.add_flag_callback(
      "--header", [&] { csv.header = latent::Header::present; }, "The first row is a header, even of numbers");
  for (CLI::Option* const option :
       {header,
        app.add_flag_callback(
               "--no-header", [&] { csv.header = latent::Header::absent; }, "The first row is data")
            ->excludes(header),
        add_mark("--separator", csv.separator, "Between cells: a character, tab or space (default: found)"),
        add_mark("--decimal", csv.decimal,
                 "The decimal mark, . or , with the other between thousands (default: found)"),
        add_list("--columns", csv.columns, "The columns to use, in order, as a,b,c: headings, or places from 1"),
        add_list("--ignore", csv.ignored, "Columns to leave out, likewise"),
        app.add_flag("--transpose", options.transpose, "Swap rows and columns, once those are chosen"),
        app.add_option("--encoding", options.encoding, "Of text that is not UTF-8, such as windows-1252 or UTF-16")}) {
    option->group("Tables");
  }
}

void print_set_aside(const std::vector<latent::SetAside>& parts) {
  // Every column is shown, but a file may have a comment between any two rows.
  constexpr latent::Index most_lines_shown = 10;
  latent::Index shown = 0;
  latent::Index hidden = 0;
  for (const latent::SetAside& part : parts) {
    if (part.is_column || ++shown <= most_lines_shown) {
      std::cout << "Set aside " << to_string(part) << '\n';
    } else {
      hidden += part.last - part.first + 1;
    }
  }
  if (hidden > 0) std::cout << "Set aside " << hidden << " more lines of comments, empty rows or totals\n";
}

}  // namespace examples
