#include "hogscan/model.hpp"

#include "hogscan/limits.hpp"
#include "kernels/kernels.hpp"
#include "model/settings.hpp"
#include "model/shapes.hpp"
#include "runtime/check.hpp"
#include "runtime/float_scope.hpp"

namespace hogscan {

namespace {

/// Small enough that no score overflows.
constexpr double kLargestValue = 1e12;

void validate_template(const Template& t, const Descriptor& descriptor, double classes) {
  check_range("a template's class", t.class_index, 0, classes - 1);
  check_range("a template's angle", t.angle, -180, 180);
  check_range("the window's width", t.window.width, 1, limits::kWindowSide);
  check_range("the window's height", t.window.height, 1, limits::kWindowSide);
  const GridShape shape = grid_shape(descriptor, t.window);
  check(shape.rows > 0 && shape.columns > 0, "the window (", t.window.width, "x", t.window.height,
        ") is too small for the descriptor");
  const auto expected = static_cast<std::size_t>(shape.rows) * shape.columns * shape.channels;
  check(t.weights.size() == expected, "a ", t.window.width, "x", t.window.height, " window needs ",
        expected, " weights, but there are ", t.weights.size());
  for (const float weight : t.weights)
    check_range("a weight", weight, -kLargestValue, kLargestValue);
  check_range("the bias", t.bias, -kLargestValue, kLargestValue);
  for (const float edge : {t.object.x0, t.object.y0, t.object.x1, t.object.y1}) {
    check_range("an edge of the object box", edge, -limits::kWindowSide, 2 * limits::kWindowSide);
  }
  check(t.object.x1 - t.object.x0 >= 1 && t.object.y1 - t.object.y0 >= 1,
        "the object box must be at least one pixel wide and high");
  check_range("the object's size", t.size, 1, 3 * limits::kWindowSide);
  if (t.stages.empty()) return;

  check(t.stages.size() == static_cast<std::size_t>(shape.rows), "a template of ", shape.rows,
        " rows cannot have ", t.stages.size(), " stages");
  std::vector<bool> seen(t.stages.size());
  for (const Stage& stage : t.stages) {
    check_range("a stage's row", stage.row, 0, shape.rows - 1);
    check(!seen[stage.row], "two stages take row ", stage.row);
    seen[stage.row] = true;
    check_range("a stage's intercept", stage.intercept, -kLargestValue, kLargestValue);
    check_range("a stage's slope", stage.slope, -kLargestValue, kLargestValue);
  }
}

void validate_network(const Network& network, std::size_t classes, int turn_bins) {
  validate(network.patch);
  check_range("the number of layers", static_cast<double>(network.layers.size()), 1,
              limits::kLayers);
  Volume input = input_of(network);
  double operations = 0;
  for (const Layer& layer : network.layers) {
    check_range("a kernel's width", layer.kernel.width, 1, input.size.width);
    check_range("a kernel's height", layer.kernel.height, 1, input.size.height);
    check_range("a layer's stride", layer.stride, 1, limits::kPatchSide);
    check_range("a layer's channels", static_cast<double>(layer.biases.size()), 1,
                limits::kLayerChannels);
    check(&layer == &network.layers.back() || layer.biases.size() % kChannelGroup == 0,
          "a hidden layer's channels must be a multiple of ", kChannelGroup, ", not ",
          layer.biases.size());
    const std::size_t inputs =
        std::size_t{1} * layer.kernel.width * layer.kernel.height * input.channels;
    // More could overflow a sum of bytes.
    check_range("the inputs of one value", static_cast<double>(inputs), 1, 1e5);
    check(layer.weights.size() == inputs * layer.biases.size(), "a layer needs ",
          inputs * layer.biases.size(), " weights, but there are ", layer.weights.size());
    for (const auto* values : {&layer.weights, &layer.biases}) {
      for (const float value : *values)
        check_range("a weight", value, -kLargestValue, kLargestValue);
    }
    input = output_of(layer, input);
    operations += static_cast<double>(layer.weights.size()) * input.places();
  }
  check_range("a network's multiply-adds", operations, 1, limits::kNetworkOperations);
  const int outputs = kBoxOutputs + static_cast<int>(classes) + turn_bins;
  check(input.places() == 1 && input.channels == outputs, "a network for ", classes,
        " classes must end in ", outputs, " values, not ", input.size.width, "x", input.size.height,
        "x", input.channels);
}

void validate_verifier(const Verifier& verifier, std::size_t classes) {
  const auto networks = static_cast<double>(verifier.networks.size());
  check_range("the number of networks", networks, 1, limits::kNetworks);
  check_range("turn_bins", verifier.turn_bins, 0, limits::kTurnBins);
  check_range("linear_weight", verifier.linear_weight, -1e6, 1e6);
  check_range("support", verifier.support, 0, 1e6);
  for (const Network& network : verifier.networks)
    validate_network(network, classes, verifier.turn_bins);
  check_range("the number of looks", static_cast<double>(verifier.looks.size()), 1, limits::kLooks);
  for (const Look& look : verifier.looks) {
    check_range("a look's network", look.network, 0, networks - 1);
    check_range("a look's from_score", look.from_score, -1e30, 1e30);
    check_range("a look's merge_iou", look.merge_iou, 0, 1);
    check_range("a look's memory", look.memory, 0, 1);
  }
  check_range("merge_iou", verifier.merge_iou, 0, 1);
}

}  // namespace

void validate(const PatchShape& patch) {
  check_range("a patch's width", patch.size.width, 1, limits::kPatchSide);
  check_range("a patch's height", patch.size.height, 1, limits::kPatchSide);
  check_range("a patch's context", patch.context, 0, 4);
}

void validate(const Settings& settings) {
  const FloatScope scope;
  check(settings.scale_step > 1, "scale_step must be above 1, not ", settings.scale_step);
  for_each_setting([&](const char* name, auto member, double lowest, double highest) {
    check_range(name, settings.*member, lowest, highest);
  });
  check(settings.max_size == 0 || settings.max_size >= settings.min_size, "max_size (",
        settings.max_size, ") must not be below min_size (", settings.min_size, ")");
}

void validate(const Model& model) {
  const FloatScope scope;
  validate(model.descriptor);
  validate(model.settings);
  check_range("the number of templates", static_cast<double>(model.templates.size()), 1,
              limits::kTemplates);
  const auto classes = static_cast<double>(model.labels.size());
  check_range("the number of classes", classes, 1, limits::kClasses);
  for (const Template& t : model.templates) validate_template(t, model.descriptor, classes);
  check(model.thresholds.empty() || model.thresholds.size() == model.labels.size(), "there are ",
        model.thresholds.size(), " thresholds for ", classes, " classes");
  for (const float threshold : model.thresholds)
    check_range("a class's threshold", threshold, -1e30, 1e30);
  if (model.verifier) validate_verifier(*model.verifier, model.labels.size());
  if (!model.calibration) return;
  check_range("the calibration's slope", model.calibration->slope, 0, kLargestValue);
  check_range("the calibration's intercept", model.calibration->intercept, -kLargestValue,
              kLargestValue);
}

}  // namespace hogscan
