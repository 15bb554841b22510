#include <functional>
#include <string_view>

#include "bindings.hpp"
#include "unlocked.hpp"

namespace hogscan::bindings {

namespace {

template <class Record>
using Records = py::array_t<Record, py::array::c_style>;

/// Hands a list to NumPy without a copy.
template <class Record>
py::array_t<Record> as_array(std::vector<Record> records) {
  using List = std::vector<Record>;
  auto list = std::make_unique<List>(std::move(records));
  const py::capsule owner(
      list.get(), [](void* held) { std::default_delete<List>()(static_cast<List*>(held)); });
  const List* items = list.release();
  return py::array_t<Record>(static_cast<py::ssize_t>(items->size()), items->data(), owner);
}

/// Calls `scan(view, options)` without the GIL, so that Ctrl-C stops it.
template <class Scan>
void scan_unlocked(const py::array& image, Options options, const Scan& scan) {
  const ImageView view = view_of(image);
  run_unlocked([&](const StopQuestion& should_stop) {
    options.should_stop = should_stop;
    scan(view, options);
  });
}

template <class Find>
py::array_t<Detection> found_by(const py::array& image, const Options& options, const Find& find) {
  std::vector<Detection> found;
  scan_unlocked(image, options, [&](const auto&... arguments) { found = find(arguments...); });
  return as_array(std::move(found));
}

/// An array of `answer`, a function or a field, for each record of a vector or an array.
template <class List, class Answer>
auto for_each_of(const List& records, const Answer& answer) {
  using Value = std::decay_t<decltype(std::invoke(answer, *records.data()))>;
  py::array_t<Value> answers(static_cast<py::ssize_t>(records.size()));
  std::transform(records.data(), records.data() + records.size(), answers.mutable_data(),
                 [&](const auto& one) { return std::invoke(answer, one); });
  return answers;
}

py::array_t<float> edges_of(const std::vector<Detection>& found) {
  py::array_t<float> edges({found.size(), std::size_t{4}});
  float* next = edges.mutable_data();
  for (const Detection& one : found) {
    for (const float edge : {one.box.x0, one.box.y0, one.box.x1, one.box.y1}) *next++ = edge;
  }
  return edges;
}

/// After a scan NumPy's code is out of the cache, and each of its calls takes several microseconds.
/// So the arrays of a `Detections` are all made here.
py::tuple detect_in_columns(const Detector& detector, const py::array& image,
                            const Options& options) {
  std::vector<Detection> found;
  scan_unlocked(image, options, [&](const ImageView& view, const Options& own) {
    found = detector.detect(view, own);
  });
  const auto template_of = [](const Detection& one) { return one.window.template_index; };
  const auto probability_of = [&](const Detection& one) {
    return detector.probability_of(one.score).value_or(0);
  };
  const auto is_confident = [&](const Detection& one) { return detector.is_confident(one); };
  return py::make_tuple(
      edges_of(found), for_each_of(found, &Detection::score), for_each_of(found, template_of),
      for_each_of(found, &Detection::window),
      detector.model().calibration ? py::object(for_each_of(found, probability_of)) : py::none(),
      for_each_of(found, &Detection::class_index), for_each_of(found, &Detection::angle),
      for_each_of(found, is_confident));
}

py::array_t<float> features_of(const Detector& detector, const py::array& image,
                               const Records<Window>& places, const Options& options) {
  const std::vector<Window> windows(places.data(), places.data() + places.size());
  std::size_t longest = 0;
  for (const Template& t : detector.model().templates)
    longest = std::max(longest, t.weights.size());
  py::array_t<float> features({windows.size(), longest});
  std::fill_n(features.mutable_data(), features.size(), 0.0F);
  std::vector<float*> rows(windows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = features.mutable_data() + i * longest;
  scan_unlocked(image, options, [&](const ImageView& view, const Options& own) {
    detector.features(view, windows, rows, own);
  });
  return features;
}

void bind_geometry(py::class_<Detector>& detector) {
  detector
      .def("layout", [](const Detector& self, Size image,
                        const Options& options) { return as_array(self.layout(image, options)); })
      .def("boxes_of",
           [](const Detector& self, const Records<Window>& windows) {
             return for_each_of(windows, [&](const Window& one) { return self.box_of(one); });
           })
      .def("priors_of",
           [](const Detector& self, const Records<Window>& windows) {
             return for_each_of(windows, [&](const Window& one) { return self.prior_of(one); });
           })
      .def("window_on", [](const Detector& self, const Box& box, int template_index) {
        return as_array<Window>({self.window_on(box, template_index)});
      });
}

void bind_pyramid(py::module_& module) {
  py::enum_<Resampling>(module, "Resampling")
      .value("antialiased", Resampling::antialiased)
      .value("opencv", Resampling::opencv);
  bind_struct<Level>(module, "Level")
      .def_readwrite("scale", &Level::scale)
      .def_readwrite("size", &Level::size);
  bind_struct<Pyramid>(module, "Pyramid")
      .def_readwrite("levels", &Pyramid::levels)
      .def_readwrite("resampling", &Pyramid::resampling)
      .def_readwrite("stride", &Pyramid::stride)
      .def_readwrite("padding", &Pyramid::padding);
}

}  // namespace

void bind_detector(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Size, width, height);
  PYBIND11_NUMPY_DTYPE(Box, x0, y0, x1, y1);
  PYBIND11_NUMPY_DTYPE(Window, scale, x, y, template_index);
  PYBIND11_NUMPY_DTYPE(WindowGrid, first, count);
  PYBIND11_NUMPY_DTYPE(Detection, box, score, window, class_index, angle, linear_score);
  module.attr("WINDOW") = py::dtype::of<Window>();
  bind_pyramid(module);
  py::class_<Detector> detector(module, "Detector");
  detector.def(py::init<Model>())
      .def_static("from_file", py::overload_cast<const std::string&>(&Detector::load))
      .def_static("from_bytes",
                  [](std::string_view bytes) { return Detector::load(bytes.data(), bytes.size()); })
      .def_property_readonly("model", &Detector::model)
      .def("detect",
           [](const Detector& self, const py::array& image, const Options& options) {
             return found_by(image, options, [&](const ImageView& view, const Options& own) {
               return self.detect(view, own);
             });
           })
      .def("detect_in_columns", &detect_in_columns)
      .def("candidates",
           [](const Detector& self, const py::array& image, const Options& options) {
             return found_by(image, options, [&](const ImageView& view, const Options& own) {
               return self.candidates(view, own);
             });
           })
      .def("proposals",
           [](const Detector& self, const py::array& image, double merge_iou,
              const Options& options) {
             return found_by(image, options, [&](const ImageView& view, const Options& own) {
               return self.proposals(view, merge_iou, own);
             });
           })
      .def("sifted",
           [](const Detector& self, const py::array& image, double merge_iou,
              const Options& options) {
             return found_by(image, options, [&](const ImageView& view, const Options& own) {
               return self.sifted(view, merge_iou, own);
             });
           })
      .def("scan",
           [](const Detector& self, const py::array& image, const Pyramid& pyramid,
              const Options& options) {
             return found_by(image, options, [&](const ImageView& view, const Options& own) {
               return self.scan(view, pyramid, own);
             });
           })
      .def("features", &features_of)
      .def("task_times", [](const Detector& self, const py::array& image, const Options& options) {
        TaskTimes times;
        static_cast<void>(self.candidates(view_of(image), options, &times));
        return std::make_pair(times.octaves, times.tiles);
      });
  bind_geometry(detector);
}

}  // namespace hogscan::bindings
