#pragma once

#include <complex>
#include <filesystem>
#include <iomanip>
#include <iterator>
#include <latent/core/fields.hpp>
#include <latent/io/matrix_market.hpp>
#include <latent/io/npy.hpp>
#include <latent/io/write_matrix_market.hpp>
#include <map>
#include <sstream>
#include <string>

/// `model.txt` has a line of key and value for each member. An array's value is its file's name, and a list's is its
/// length. A member that a folder lacks keeps its default, so adding one needs no new format.
namespace latent::detail::saved {

inline constexpr Index model_format = 1;

/// FNV-1a over each name and content. It is meant for accidents, not for forgeries.
inline std::string checksum_of(const std::map<std::string, std::string>& values,
                               const std::map<std::string, std::string>& files) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const auto* const part : {&values, &files}) {
    for (const auto& [name, content] : *part) {
      for (const std::string_view text : {std::string_view(name), std::string_view("="), std::string_view(content)}) {
        for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001b3;
      }
    }
  }
  return std::to_string(hash);
}

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
concept ComplexVector = std::same_as<T, Vector<std::complex<double>>>;

/// Matrices of one shape share a file. A tensor's factors differ in shape, and are factor_0, factor_1 and so on.
template <List T>
bool is_stacked(const std::string& key) {
  return DenseInput<typename T::value_type> && key != "factors";
}

/// A finding's components have no file, so that the names of a model's files do not depend on what was found.
inline bool is_on_its_line(const std::string& key) { return key.starts_with("report.finding_"); }

inline std::string item_key(const std::string& key, Index i) { return concat(key.substr(0, key.size() - 1), '_', i); }

class ModelWriter {
 public:
  template <class T>
  void write(const std::string& key, const T& value) {
    if constexpr (HasFields<T>) {
      for_each_field(value, [&](std::string_view name, const auto& member) {
        write(concat(key, key.empty() ? "" : ".", name), member);
      });
    } else if constexpr (std::is_enum_v<T>) {
      values_[key] = enumerators<T>().at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      values_[key] = shortest(static_cast<double>(value));
    } else if constexpr (std::is_integral_v<T> || std::same_as<T, std::string>) {
      values_[key] = concat(value);
    } else if constexpr (ComplexVector<T>) {
      write(key, Matrix<double>::Map(reinterpret_cast<const double*>(value.data()), value.size(), 2));
    } else if constexpr (SparseInput<T>) {
      add_file(key, ".mtx", [&](std::ostream& out) { write_matrix_market(out, value); });
    } else if constexpr (DenseInput<T> || DenseTensorInput<T>) {
      add_file(key, ".npy", [&](std::ostream& out) { write_npy(out, value); });
    } else if constexpr (Arithmetic<typename T::value_type>) {
      if (is_on_its_line(key)) {
        for (std::string& line = values_[key]; const auto number : value)
          line += concat(line.empty() ? "" : " ", +number);
        return;
      }
      write(key, Vector<typename T::value_type>::Map(value.data(), std::ssize(value)));
    } else if (is_stacked<T>(key)) {
      if constexpr (DenseInput<typename T::value_type>) write(key, stacked(key, value));
    } else {
      write(key, std::ssize(value));
      for (Index i = 0; i < std::ssize(value); ++i) write(item_key(key, i), value[i]);
    }
  }

  std::map<std::string, std::string> finish(std::string_view kind) {
    std::ostringstream text;
    text << "latent-" << kind << ' ' << std::to_string(model_format) << '\n';
    for (const auto& [key, value] : values_) {
      text << key << ' ';
      value.empty() || value.find_first_of(" \t\r\n\v\f\"") != std::string::npos ? text << std::quoted(value) << '\n'
                                                                                 : text << value << '\n';
    }
    text << "checksum " << checksum_of(values_, files_) << '\n';
    files_["model.txt"] = text.str();
    return std::move(files_);
  }

 private:
  template <class Write>
  void add_file(const std::string& key, const char* extension, const Write& write_to) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    write_to(out);
    files_[values_[key] = key + extension] = std::move(out).str();
  }

  template <Real S>
  static Tensor<S> stacked(const std::string& key, const std::vector<Matrix<S>>& list) {
    Tensor<S> all(list.empty() ? Shape{0, 0, 0}
                               : Shape{static_cast<Index>(list.size()), list[0].rows(), list[0].cols()});
    for (S* place = all.data(); const Matrix<S>& matrix : list) {
      require(matrix.rows() == list[0].rows() && matrix.cols() == list[0].cols(), "the ", key,
              " must all have one shape");
      place = std::copy_n(matrix.data(), matrix.size(), place);
    }
    return all;
  }

  std::map<std::string, std::string> values_;
  std::map<std::string, std::string> files_;
};

class ModelReader {
 public:
  ModelReader(std::filesystem::path folder, std::string_view kind) : folder_(std::move(folder)) {
    read_file(folder_ / "model.txt", [&](std::istream& in) {
      std::string found;
      std::string format;
      in >> found >> format;
      require(found == concat("latent-", kind), "it starts with ", excerpt(found),
              ", but this model's starts with latent-", kind);
      require(parse<Index>(format).value_or(0) <= model_format, "format ", format, " needs a later release of latent");
      require(parse<Index>(format) == model_format, "it is damaged: its format is ", excerpt(format));
      for (std::string key, value; in >> key >> std::quoted(value);)
        (key == "checksum" ? checksum_ : values_[key]) = value;
      require(!checksum_.empty(), "it is cut short, since it does not end in a checksum");
    });
  }

  template <class T>
  void read(const std::string& key, T& value) {
    if constexpr (HasFields<T>) {
      for_each_field(
          value, [&](std::string_view name, auto& member) { read(concat(key, key.empty() ? "" : ".", name), member); });
    } else if (!values_.contains(key)) {
      return;
    } else if constexpr (std::same_as<T, std::string>) {
      value = values_[key];
    } else if constexpr (std::is_enum_v<T>) {
      const std::vector<std::string_view> names = enumerators<T>();
      const auto found = std::ranges::find(names, values_[key]);
      check(found != names.end(), key);
      value = static_cast<T>(found - names.begin());
    } else if constexpr (std::is_arithmetic_v<T>) {
      const auto number = parse<std::conditional_t<std::is_integral_v<T>, Index, double>>(values_[key]);
      check(number.has_value(), key);
      value = static_cast<T>(number.value_or(0));
    } else {
      read_array(key, value);
    }
  }

  void finish() const {
    require(
        checksum_ == "none" || checksum_ == checksum_of(values_, files_), folder_.string(),
        ": its files are damaged, or are not those that were saved together; if a save is under way, load again, and "
        "if you edited them, set the checksum in model.txt to none");
  }

 private:
  template <class T>
  void read_array(const std::string& key, T& value) {
    if constexpr (ComplexVector<T>) {
      const Matrix<double> parts = npy<double>(key).values;
      check(parts.cols() == 2, key);
      value = T::Map(reinterpret_cast<const std::complex<double>*>(parts.data()), parts.rows());
    } else if constexpr (SparseInput<T>) {
      value = from_file(key + ".mtx", [](std::istream& in) { return read_matrix_market<typename T::Scalar>(in); });
    } else if constexpr (DenseInput<T>) {
      const auto [shape, values] = npy<typename T::Scalar>(key);
      check(shape.size() == (T::IsVectorAtCompileTime ? 1 : 2), key);
      value = T::Map(values.data(), T::RowsAtCompileTime == 1 ? 1 : values.rows(),
                     T::RowsAtCompileTime == 1 ? values.rows() : values.cols());
    } else if constexpr (Arithmetic<typename T::value_type>) {
      const Matrix<double> values = is_on_its_line(key) ? numbers_on_line(key) : npy<double>(key).values;
      if constexpr (List<T>) value.resize(values.size());
      check(
          std::ssize(value) == values.size() && (Real<typename T::value_type> || (values.array().abs() < 0x1p53).all()),
          key);
      std::transform(values.data(), values.data() + values.size(), value.begin(),
                     [](double x) { return static_cast<typename T::value_type>(x); });
    } else if (is_stacked<T>(key)) {
      if constexpr (DenseInput<typename T::value_type>) {
        const auto [shape, values] = npy<typename T::value_type::Scalar>(key);
        check(shape.size() == 3 && (values.size() > 0 || shape[0] == 0), key);
        for (Index i = 0; i < shape[0]; ++i) value.emplace_back(values.middleRows(i * shape[1], shape[1]));
      }
    } else {
      Index count = 0;
      read(key, count);
      for (Index i = 0; i < count; ++i) {
        const auto next = values_.lower_bound(item_key(key, i));
        check(next != values_.end() && next->first.starts_with(item_key(key, i)), key);
        read(item_key(key, i), value.emplace_back());
      }
    }
  }

  Matrix<double> numbers_on_line(const std::string& key) {
    std::istringstream line(values_[key]);
    const std::vector<double> numbers(std::istream_iterator<double>(line), {});
    return Matrix<double>::Map(numbers.data(), std::ssize(numbers), 1);
  }

  void check(bool holds, const std::string& key) const {
    require(holds, folder_.string(), ": it is damaged: ", key, " does not have the form that it was saved in");
  }

  template <class Read>
  auto from_file(const std::string& name, const Read& read_from) {
    return read_file(folder_ / name, [&](std::istream& in) {
      std::stringstream bytes;
      bytes << in.rdbuf();
      bytes.clear();
      files_[name] = bytes.str();
      return read_from(bytes);
    });
  }

  template <Real S>
  NpyArray<S> npy(const std::string& key) {
    return from_file(key + ".npy", [](std::istream& in) { return read_npy_array<S>(in); });
  }

  std::filesystem::path folder_;
  std::string checksum_;
  std::map<std::string, std::string> values_;
  std::map<std::string, std::string> files_;
};

}  // namespace latent::detail::saved
