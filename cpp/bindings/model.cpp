#include "bindings.hpp"

namespace hogscan::bindings {

void bind_model(py::module_& module) {
  using Weights = py::array_t<float, py::array::c_style | py::array::forcecast>;
  py::class_<Stage>(module, "Stage")
      .def(py::init<int, float, float>())
      .def_readonly("row", &Stage::row)
      .def_readonly("intercept", &Stage::intercept)
      .def_readonly("slope", &Stage::slope);
  py::class_<Template>(module, "Template")
      .def(py::init([](Size window, Box object, float size, const Weights& weights, float bias,
                       std::vector<Stage> stages) {
        return Template{window, object,
                        size,   {weights.data(), weights.data() + weights.size()},
                        bias,   std::move(stages)};
      }))
      .def_readonly("window", &Template::window)
      .def_readonly("object_box", &Template::object)
      .def_readonly("size", &Template::size)
      .def_property_readonly("weights",
                             [](const Template& t) {
                               return Weights(static_cast<py::ssize_t>(t.weights.size()),
                                              t.weights.data());
                             })
      .def_readonly("bias", &Template::bias)
      .def_readonly("stages", &Template::stages);
  py::class_<Settings>(module, "Settings")
      .def(py::init<double, double, double, double, int, int, double, bool, bool, double>())
      .def_readonly("threshold", &Settings::threshold)
      .def_readonly("min_size", &Settings::min_size)
      .def_readonly("max_size", &Settings::max_size)
      .def_readonly("scale_step", &Settings::scale_step)
      .def_readonly("stride", &Settings::stride)
      .def_readonly("padding", &Settings::padding)
      .def_readonly("overlap", &Settings::overlap)
      .def_readonly("averaging", &Settings::averaging)
      .def_readonly("grey", &Settings::grey)
      .def_readonly("size_prior", &Settings::size_prior);
  py::class_<Model>(module, "Model")
      .def(py::init<Descriptor, std::vector<Template>, Settings, std::string, std::string>())
      .def_readonly("descriptor", &Model::descriptor)
      .def_readonly("templates", &Model::templates)
      .def_readonly("settings", &Model::settings)
      .def_readonly("label", &Model::label)
      .def_readonly("report", &Model::report)
      .def("serialise", [](const Model& model) { return py::bytes(serialise(model)); });
}

}  // namespace hogscan::bindings
