#include "bindings.hpp"

namespace hogscan::bindings {

namespace {

void bind_verifier(py::module_& module) {
  auto layer = bind_struct<Layer>(module, "Layer");
  layer.def_readwrite("kernel", &Layer::kernel).def_readwrite("stride", &Layer::stride);
  bind_floats(layer, "weights", &Layer::weights);
  bind_floats(layer, "biases", &Layer::biases);
  bind_struct<PatchShape>(module, "PatchShape")
      .def_readwrite("size", &PatchShape::size)
      .def_readwrite("context", &PatchShape::context);
  bind_struct<Network>(module, "Network")
      .def_readwrite("patch", &Network::patch)
      .def_readwrite("layers", &Network::layers);
  bind_struct<Look>(module, "Look")
      .def_readwrite("network", &Look::network)
      .def_readwrite("from_score", &Look::from_score)
      .def_readwrite("merge_iou", &Look::merge_iou)
      .def_readwrite("memory", &Look::memory)
      .def_readwrite("mirrored", &Look::mirrored);
  bind_struct<Verifier>(module, "Verifier")
      .def_readwrite("networks", &Verifier::networks)
      .def_readwrite("looks", &Verifier::looks)
      .def_readwrite("merge_iou", &Verifier::merge_iou)
      .def_readwrite("linear_weight", &Verifier::linear_weight)
      .def_readwrite("turn_bins", &Verifier::turn_bins)
      .def_readwrite("support", &Verifier::support);
}

}  // namespace

void bind_model(py::module_& module) {
  bind_verifier(module);
  bind_struct<Calibration>(module, "Calibration")
      .def_readwrite("slope", &Calibration::slope)
      .def_readwrite("intercept", &Calibration::intercept);
  bind_struct<Stage>(module, "Stage")
      .def_readwrite("row", &Stage::row)
      .def_readwrite("intercept", &Stage::intercept)
      .def_readwrite("slope", &Stage::slope);
  auto linear = bind_struct<Template>(module, "Template");
  linear.def_readwrite("object_box", &Template::object)
      .def_readwrite("window", &Template::window)
      .def_readwrite("size", &Template::size)
      .def_readwrite("bias", &Template::bias)
      .def_readwrite("class_index", &Template::class_index)
      .def_readwrite("angle", &Template::angle)
      .def_readwrite("stages", &Template::stages);
  bind_floats(linear, "weights", &Template::weights);
  bind_struct<Model>(module, "Model")
      .def("serialise", [](const Model& model) { return py::bytes(serialise(model)); })
      .def_readwrite("descriptor", &Model::descriptor)
      .def_readwrite("templates", &Model::templates)
      .def_readwrite("settings", &Model::settings)
      .def_readwrite("labels", &Model::labels)
      .def_readwrite("thresholds", &Model::thresholds)
      .def_readwrite("report", &Model::report)
      .def_readwrite("verifier", &Model::verifier)
      .def_readwrite("calibration", &Model::calibration);
}

}  // namespace hogscan::bindings
