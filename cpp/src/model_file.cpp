// The model file; docs/model-format.md describes it. One list of fields serves reading and writing.
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "check.hpp"
#include "checksum.hpp"
#include "hogscan/limits.hpp"
#include "hogscan/model.hpp"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fields are copied as they lie in memory");

namespace hogscan {

namespace {

constexpr std::string_view kMagic{"\x89HOGSCAN", 8};
constexpr std::uint32_t kVersion = 1;
constexpr std::size_t kHeaderBytes = 16;
constexpr std::size_t kChecksumBytes = 4;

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
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  void number(T& value) {
    check(rest_.size() >= sizeof value, "the model file ends in the middle of a field");
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_.remove_prefix(sizeof value);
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
void fields(File& file, Template& t) {
  numbers(file, t.window.width, t.window.height, t.object.x0, t.object.y0, t.object.x1, t.object.y1,
          t.size, t.bias);
  list_of_numbers(file, t.weights);
  file.length(t.stages, 12);
  for (Stage& stage : t.stages) numbers(file, stage.row, stage.intercept, stage.slope);
}

template <class File>
void fields(File& file, Model& model) {
  std::size_t kind = model.descriptor.index();
  file.choice(kind, std::variant_size_v<Descriptor>);
  if (kind != model.descriptor.index()) model.descriptor = Felzenszwalb{};
  std::visit([&](auto& descriptor) { fields(file, descriptor); }, model.descriptor);
  Settings& s = model.settings;
  numbers(file, s.threshold, s.min_size, s.max_size, s.scale_step, s.overlap, s.size_prior,
          s.stride, s.padding);
  file.choice(s.averaging, 2);
  file.choice(s.grey, 2);
  list_of_numbers(file, model.label);
  list_of_numbers(file, model.report);
  file.length(model.templates, 40);
  for (Template& t : model.templates) fields(file, t);
}

void check_size(std::size_t bytes) {
  check(bytes <= limits::kModelBytes, "a model file may have at most ", limits::kModelBytes >> 20,
        " MiB");
}

}  // namespace

std::string serialise(const Model& model) {
  validate(model);
  Model copy = model;
  Writer body;
  fields(body, copy);
  const std::size_t size = kHeaderBytes + body.bytes().size() + kChecksumBytes;
  check_size(size);
  Writer header;
  header.number(kVersion);
  header.number(static_cast<std::uint32_t>(size));
  const std::string bytes = std::string(kMagic) + header.bytes() + body.bytes();
  Writer checksum;
  checksum.number(crc32(bytes));
  return bytes + checksum.bytes();
}

Model parse_model(const void* bytes, std::size_t size) {
  const std::string_view file(static_cast<const char*>(bytes), size);
  check(file.substr(0, kMagic.size()) == kMagic.substr(0, size), "not a hogscan model file");
  check_size(size);
  check(size >= kHeaderBytes + kChecksumBytes, "the model file is truncated: it has only ", size,
        " bytes");
  Reader header(file.substr(kMagic.size()));
  const std::uint32_t version = header.word();
  check(version <= kVersion, "the model file has format version ", version,
        ", but this hogscan reads up to ", kVersion, "; upgrade hogscan");
  const std::uint32_t expected = header.word();
  check(size >= expected, "the model file is truncated: it has ", size, " of ", expected, " bytes");
  const std::string_view checked = file.substr(0, size - kChecksumBytes);
  check(size == expected && version > 0 &&
            Reader(file.substr(checked.size())).word() == crc32(checked),
        "the model file is damaged: its checksum does not match");
  Reader body(checked.substr(kHeaderBytes));
  Model model;
  fields(body, model);
  check(body.is_done(), "the model file has bytes after its last template");
  validate(model);
  return model;
}

}  // namespace hogscan
