#pragma once

#include <algorithm>
#include <bit>
#include <istream>
#include <latent/io/line_reader.hpp>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace latent::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct NpyHeader {
  std::string type;  // such as "f8"
  bool swapped = false;
  bool fortran_order = false;
  std::vector<Index> shape;
};

inline std::string read_header_bytes(std::istream& stream, std::size_t count) {
  std::string bytes(count, '\0');
  stream.read(bytes.data(), static_cast<std::streamsize>(count));
  require(static_cast<bool>(stream), "the file ends inside its npy header");
  return bytes;
}

/// What follows 'key': in a Python dictionary, up to one of the `ends`.
inline std::string_view npy_value(std::string_view dictionary, std::string_view key, std::string_view ends) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  require(colon != std::string_view::npos, "the npy header has no '", key, "'");
  dictionary.remove_prefix(colon + 1);
  return trim(dictionary.substr(0, dictionary.find_first_of(ends)), " '\"(");
}

inline NpyHeader read_npy_header(std::istream& stream) {
  const std::string start = read_header_bytes(stream, npy_magic.size() + 2);
  require(start.starts_with(npy_magic), "this is not an npy file: it does not start with the npy signature");
  const int version = static_cast<unsigned char>(start[npy_magic.size()]);
  require(1 <= version && version <= 3, "the npy version is ", version, ", but must be 1, 2 or 3");
  const std::string length_bytes = read_header_bytes(stream, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < length_bytes.size(); ++i)
    length |= std::size_t{static_cast<unsigned char>(length_bytes[i])} << (8 * i);
  require(length < 65536, "the npy header claims ", length, " bytes, but an array of numbers needs far fewer");
  const std::string dictionary = read_header_bytes(stream, length);

  NpyHeader header;
  const std::string_view type = npy_value(dictionary, "descr", ",}");
  require(type.find_first_of("<>|=") == 0, "the npy type is ", excerpt(type), ", but must be a plain number type");
  header.type = type.substr(1);
  header.swapped = (type[0] == '<' || type[0] == '>') && type[0] != native_order;
  const std::string_view order = npy_value(dictionary, "fortran_order", ",}");
  require(order == "True" || order == "False", "fortran_order is ", excerpt(order), ", but must be True or False");
  header.fortran_order = order == "True";
  for (std::string_view shape = npy_value(dictionary, "shape", ")"); !shape.empty();) {
    const std::string_view text = shape.substr(0, shape.find(','));
    const Index size = parse<Index>(trim(text, " L")).value_or(-1);
    require(size >= 0, "the npy shape holds ", excerpt(text), ", but must hold sizes");
    header.shape.push_back(size);
    shape.remove_prefix(std::min(text.size() + 1, shape.size()));
  }
  return header;
}

/// A version 1 header for native numbers in C order.
template <class T>
void write_npy_header(std::ostream& stream, const std::vector<Index>& shape) {
  const char integer = std::is_signed_v<T> ? 'i' : 'u';
  std::string dictionary = concat("{'descr': '", native_order, std::is_floating_point_v<T> ? 'f' : integer, sizeof(T),
                                  "', 'fortran_order': False, 'shape': (");
  for (const Index size : shape) dictionary += concat(size, ",");
  dictionary += ")}";
  // The data starts on a multiple of 64 bytes.
  constexpr Index preamble = 10;
  dictionary.resize(64 * divide_up(preamble + std::ssize(dictionary) + 1, 64) - preamble - 1, ' ');
  dictionary += '\n';
  stream << npy_magic << '\x01' << '\x00' << static_cast<char>(dictionary.size() % 256)
         << static_cast<char>(dictionary.size() / 256) << dictionary;
}

}  // namespace latent::detail
