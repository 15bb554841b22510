// The fields of a model file. Writer and Reader take the same calls, so that one list of a
// struct's fields serves both.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "hogscan/model.hpp"
#include "runtime/check.hpp"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fields are copied as they lie in memory");

namespace hogscan {

class Writer {
 public:
  template <class T>
  void number(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class T>
  void choice(T value, std::uint32_t /*choices*/) {
    number(static_cast<std::uint32_t>(value));
  }
  template <class List>
  void length(const List& list, std::size_t /*item_bytes*/) {
    number(static_cast<std::uint32_t>(list.size()));
  }
  void append(std::string_view bytes) { bytes_ += bytes; }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  void number(T& value) {
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
  }
  template <class T>
  void choice(T& value, std::uint32_t choices) {
    const std::uint32_t index = word();
    check(index < choices, "the model file holds the unknown choice ", index);
    value = static_cast<T>(index);
  }
  template <class List>
  void length(List& list, std::size_t item_bytes) {
    const std::uint32_t count = word();
    check(count <= rest_.size() / item_bytes, "a list in the model file is longer than the file");
    list.resize(count);
  }
  std::string_view take(std::size_t count) {
    check(count <= rest_.size(), "the model file ends in the middle of a field");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  std::uint32_t word() {
    std::uint32_t value = 0;
    number(value);
    return value;
  }
  [[nodiscard]] bool is_done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

template <class File, class... Values>
void numbers(File& file, Values&... values) {
  (file.number(values), ...);
}

template <class File, class List>
void list_of_numbers(File& file, List& list) {
  file.length(list, sizeof(list[0]));
  for (auto& value : list) file.number(value);
}

template <class File>
void fields(File& file, DalalTriggs& d) {
  numbers(file, d.cell.width, d.cell.height, d.block.width, d.block.height, d.block_stride.width,
          d.block_stride.height, d.bins);
  file.choice(d.is_signed, 2);
  file.choice(d.gamma, 2);
  file.choice(d.normalisation, static_cast<std::uint32_t>(Normalisation::none) + 1);
  numbers(file, d.sigma, d.clip);
}

template <class File>
void fields(File& file, Felzenszwalb& d) {
  file.number(d.cell);
  file.choice(d.colour, 2);
}

template <class File>
void fields(File& file, Descriptor& descriptor) {
  std::size_t kind = descriptor.index();
  file.choice(kind, std::variant_size_v<Descriptor>);
  static_assert(std::variant_size_v<Descriptor> == 2, "the next line knows only two kinds");
  if (kind != descriptor.index()) descriptor = Felzenszwalb{};
  std::visit([&](auto& chosen) { fields(file, chosen); }, descriptor);
}

template <class File>
void fields(File& file, std::vector<Template>& templates) {
  file.length(templates, 40);
  for (Template& t : templates) {
    numbers(file, t.window.width, t.window.height, t.object.x0, t.object.y0, t.object.x1,
            t.object.y1, t.size, t.bias);
    list_of_numbers(file, t.weights);
    file.length(t.stages, 12);
    for (Stage& stage : t.stages) numbers(file, stage.row, stage.intercept, stage.slope);
  }
}

}  // namespace hogscan
