#include "hogscan/model.hpp"

#include "hogscan/limits.hpp"
#include "runtime/check.hpp"
#include "runtime/float_scope.hpp"

namespace hogscan {

namespace {

/// Small enough that no score overflows.
constexpr double kLargestValue = 1e12;

void validate_template(const Template& t, const Descriptor& descriptor) {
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

}  // namespace

void validate(const Settings& settings) {
  const FloatScope scope;
  check_range("threshold", settings.threshold, -1e30, 1e30);
  check_range("min_size", settings.min_size, 1, 1e9);
  check(settings.max_size == 0 ||
            (settings.max_size >= settings.min_size && settings.max_size <= 1e9),
        "max_size (", settings.max_size, ") must be finite and not below min_size (",
        settings.min_size, ")");
  check(settings.scale_step > 1 && settings.scale_step <= 1e6,
        "scale_step must be finite and above 1, not ", settings.scale_step);
  check_range("stride", settings.stride, 1, limits::kWindowSide);
  check_range("padding", settings.padding, 0, limits::kWindowSide);
  check_range("size_prior", settings.size_prior, -1e6, 1e6);
  check_range("overlap", settings.overlap, 0, 1);
}

void validate(const Model& model) {
  const FloatScope scope;
  validate(model.descriptor);
  validate(model.settings);
  check_range("the number of templates", static_cast<double>(model.templates.size()), 1,
              limits::kTemplates);
  for (const Template& t : model.templates) validate_template(t, model.descriptor);
}

}  // namespace hogscan
