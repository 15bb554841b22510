// The body of a model file: tagged sections, each marked as needed or safe to skip.
#include <algorithm>
#include <array>

#include "model/fields.hpp"
#include "model/file.hpp"
#include "model/settings.hpp"

namespace hogscan {

namespace {

constexpr std::size_t kTagBytes = 4;

/// By name, and only those that differ from their defaults, so that a new setting keeps no older
/// reader from a model that does not use it.
void settings_fields(Writer& file, const Settings& settings) {
  for_each_setting([&](std::string name, auto member, double /*lowest*/, double /*highest*/) {
    if (settings.*member == Settings{}.*member) return;
    list_of_numbers(file, name);
    file.number(static_cast<double>(settings.*member));
  });
}

void settings_fields(Reader& file, Settings& settings) {
  while (!file.is_done()) {
    const std::string_view name = file.take(file.word());
    double value = 0;
    file.number(value);
    bool is_known = false;
    for_each_setting([&](const char* own_name, auto member, double lowest, double highest) {
      if (name != own_name) return;
      check_range(own_name, value, lowest, highest);
      settings.*member = static_cast<std::decay_t<decltype(settings.*member)>>(value);
      is_known = true;
    });
    check(is_known, "the model has a setting which this hogscan does not know; upgrade hogscan");
  }
}

template <class File>
void template_fields(File& file, std::vector<Template>& templates) {
  fields(file, templates);
  for (Template& t : templates) numbers(file, t.class_index, t.angle);
}

template <class File>
void verifier_fields(File& file, Verifier& verifier) {
  numbers(file, verifier.merge_iou, verifier.linear_weight, verifier.turn_bins, verifier.support);
  file.length(verifier.looks, 20);
  for (Look& look : verifier.looks) {
    numbers(file, look.network, look.from_score, look.merge_iou, look.memory);
    file.choice(look.mirrored, 2);
  }
  file.length(verifier.networks, 16);
  for (Network& network : verifier.networks) {
    numbers(file, network.patch.size.width, network.patch.size.height, network.patch.context);
    file.length(network.layers, 20);
    for (Layer& layer : network.layers) {
      numbers(file, layer.kernel.width, layer.kernel.height, layer.stride);
      list_of_numbers(file, layer.weights);
      list_of_numbers(file, layer.biases);
    }
  }
}

template <class File>
void label_fields(File& file, std::vector<std::string>& labels) {
  file.length(labels, 4);
  for (std::string& label : labels) list_of_numbers(file, label);
}

/// The part that a section is read into, or written from.
template <class Part>
Part& made(std::optional<Part>& part) {
  return part ? *part : part.emplace();
}

struct Section {
  std::string_view tag;
  /// Whether a reader that does not know it would find the wrong boxes.
  bool is_needed;
  void (*write)(Writer&, Model&);
  void (*read)(Reader&, Model&);
  /// Whether a model has it; null if every model does.
  bool (*is_in)(const Model&);
};

template <class Fields>
Section section(std::string_view tag, bool is_needed, Fields of_model,
                bool (*is_in)(const Model&) = nullptr) {
  return {tag, is_needed, of_model, of_model, is_in};
}

const auto& known_sections() {
  static const std::array sections{
      section("DESC", true, [](auto& file, Model& m) { fields(file, m.descriptor); }),
      section("SCAN", true, [](auto& file, Model& m) { settings_fields(file, m.settings); }),
      section("TMPL", true, [](auto& file, Model& m) { template_fields(file, m.templates); }),
      section("NAME", false, [](auto& file, Model& m) { label_fields(file, m.labels); }),
      section("RPRT", false, [](auto& file, Model& m) { list_of_numbers(file, m.report); }),
      section(
          "VRFY", true, [](auto& file, Model& m) { verifier_fields(file, made(m.verifier)); },
          [](const Model& m) { return m.verifier.has_value(); }),
      section(
          "THRS", true, [](auto& file, Model& m) { list_of_numbers(file, m.thresholds); },
          [](const Model& m) { return !m.thresholds.empty(); }),
      section(
          "PROB", false,
          [](auto& file, Model& m) {
            numbers(file, made(m.calibration).slope, made(m.calibration).intercept);
          },
          [](const Model& m) { return m.calibration.has_value(); }),
  };
  return sections;
}

void put_section(Writer& body, std::string_view tag, bool is_needed, std::string_view bytes) {
  body.append(tag);
  body.choice(is_needed, 2);
  body.length(bytes, 1);
  body.append(bytes);
}

bool is_tag(std::string_view tag) {
  const auto is_printable = [](char letter) { return letter > ' ' && letter <= '~'; };
  return tag.size() == kTagBytes && std::all_of(tag.begin(), tag.end(), is_printable);
}

}  // namespace

std::string write_sections(Model model) {
  Writer body;
  for (const Section& known : known_sections()) {
    if (known.is_in != nullptr && !known.is_in(model)) continue;
    Writer content;
    known.write(content, model);
    put_section(body, known.tag, known.is_needed, content.bytes());
  }
  for (const UnknownSection& unknown : model.unknown_sections) {
    check(is_tag(unknown.tag), "a section's tag is four printable characters");
    put_section(body, unknown.tag, false, unknown.bytes);
  }
  return body.bytes();
}

Model read_sections(std::string_view body) {
  Model model;
  std::vector<Section> missing(known_sections().begin(), known_sections().end());
  for (Reader file(body); !file.is_done();) {
    const std::string_view tag = file.take(kTagBytes);
    check(is_tag(tag), "the model file has a section without a tag");
    bool is_needed = false;
    file.choice(is_needed, 2);
    const std::string_view bytes = file.take(file.word());

    const auto has_tag = [&](const Section& known) { return known.tag == tag; };
    if (std::none_of(known_sections().begin(), known_sections().end(), has_tag)) {
      check(!is_needed, "the model needs its section ", tag,
            ", which this hogscan does not know; upgrade hogscan");
      model.unknown_sections.push_back({std::string(tag), std::string(bytes)});
      continue;
    }
    const auto known = std::find_if(missing.begin(), missing.end(), has_tag);
    check(known != missing.end(), "the model file has two sections ", tag);
    Reader content(bytes);
    known->read(content, model);
    check(content.is_done(), "the model file's section ", tag, " has bytes after its last field");
    missing.erase(known);
  }
  for (const Section& known : missing)
    check(!known.is_needed || known.is_in != nullptr, "the model file has no section ", known.tag);
  return model;
}

}  // namespace hogscan
