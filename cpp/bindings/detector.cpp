#include <string_view>

#include "bindings.hpp"

namespace hogscan::bindings {

namespace {

/// Runs `work` without the GIL, and hands its list to NumPy without a copy.
template <class Work>
auto unlocked_array(Work work) {
  using List = decltype(work());
  auto list = std::make_unique<List>();
  {
    const py::gil_scoped_release unlocked;
    *list = work();
  }
  const py::capsule owner(
      list.get(), [](void* held) { std::default_delete<List>()(static_cast<List*>(held)); });
  const List* items = list.release();
  return py::array_t<typename List::value_type>(static_cast<py::ssize_t>(items->size()),
                                                items->data(), owner);
}

py::array_t<float> features_of(const Detector& detector, const py::array& image,
                               const py::array_t<Window, py::array::c_style>& places,
                               const Options& options) {
  const ImageView view = view_of(image);
  const std::vector<Window> windows(places.data(), places.data() + places.size());
  std::size_t longest = 0;
  for (const Template& t : detector.model().templates)
    longest = std::max(longest, t.weights.size());
  py::array_t<float> features({windows.size(), longest});
  std::fill_n(features.mutable_data(), features.size(), 0.0F);
  std::vector<float*> rows(windows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = features.mutable_data() + i * longest;
  {
    const py::gil_scoped_release unlocked;
    detector.features(view, windows, rows, options);
  }
  return features;
}

void bind_requests(py::module_& module) {
  using Number = std::optional<double>;
  using Count = std::optional<int>;
  const auto unset = [](const char* name) { return py::arg(name) = py::none(); };
  py::class_<Options>(module, "Options")
      .def(py::init<Number, Number, Number, std::optional<Box>, Number, Count, Count, Number, Count,
                    bool, bool, std::size_t>(),
           unset("threshold"), unset("min_size"), unset("max_size"), unset("region"),
           unset("scale_step"), unset("stride"), unset("padding"), unset("overlap"),
           unset("threads"), py::arg("bgr") = false, py::arg("exact") = false,
           py::arg("strongest") = 0);
  py::enum_<Resampling>(module, "Resampling")
      .value("antialiased", Resampling::antialiased)
      .value("opencv", Resampling::opencv);
  py::class_<Level>(module, "Level").def(py::init<double, Size>());
  py::class_<ScanPlan>(module, "ScanPlan")
      .def(py::init<std::vector<Level>, Resampling, Size, Size, double>());
}

}  // namespace

void bind_detector(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Box, x0, y0, x1, y1);
  PYBIND11_NUMPY_DTYPE(Window, scale, x, y, template_index);
  PYBIND11_NUMPY_DTYPE(Candidate, window, score, box);
  PYBIND11_NUMPY_DTYPE(Detection, box, score, template_index);
  module.attr("WINDOW") = py::dtype::of<Window>();
  bind_requests(module);
  py::class_<Detector>(module, "Detector")
      .def(py::init<Model>())
      .def_static("from_file", py::overload_cast<const std::string&>(&Detector::load))
      .def_static("from_bytes",
                  [](std::string_view bytes) { return Detector::load(bytes.data(), bytes.size()); })
      .def_property_readonly("model", &Detector::model)
      .def("detect",
           [](const Detector& detector, const py::array& image, const Options& options) {
             const ImageView view = view_of(image);
             return unlocked_array([&] { return detector.detect(view, options); });
           })
      .def("candidates",
           [](const Detector& detector, const py::array& image, const Options& options) {
             const ImageView view = view_of(image);
             return unlocked_array([&] { return detector.candidates(view, options); });
           })
      .def("scan",
           [](const Detector& detector, const py::array& image, const ScanPlan& plan) {
             const ImageView view = view_of(image);
             return unlocked_array([&] { return detector.scan(view, plan); });
           })
      .def("features", &features_of)
      .def("task_times",
           [](const Detector& detector, const py::array& image, const Options& options) {
             TaskTimes times;
             static_cast<void>(detector.candidates(view_of(image), options, &times));
             return std::make_pair(times.octaves, times.tiles);
           });
}

}  // namespace hogscan::bindings
