#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <array>

#include "hogscan/hogscan.hpp"

namespace py = pybind11;

/// Sizes and boxes are tuples in Python.
namespace pybind11::detail {

template <>
struct type_caster<hogscan::Size> {
  PYBIND11_TYPE_CASTER(hogscan::Size, const_name("tuple[int, int]"));

  bool load(handle source, bool convert) {
    make_caster<std::array<int, 2>> caster;
    if (!caster.load(source, convert)) return false;
    const std::array<int, 2>& sides = caster;
    value = {sides[0], sides[1]};
    return true;
  }
  static handle cast(hogscan::Size size, return_value_policy /*policy*/, handle /*parent*/) {
    return make_tuple(size.width, size.height).release();
  }
};

template <>
struct type_caster<hogscan::Box> {
  PYBIND11_TYPE_CASTER(hogscan::Box, const_name("tuple[float, float, float, float]"));

  bool load(handle source, bool convert) {
    make_caster<std::array<float, 4>> caster;
    if (!caster.load(source, convert)) return false;
    const std::array<float, 4>& edges = caster;
    value = {edges[0], edges[1], edges[2], edges[3]};
    return true;
  }
  static handle cast(hogscan::Box box, return_value_policy /*policy*/, handle /*parent*/) {
    return make_tuple(box.x0, box.y0, box.x1, box.y1).release();
  }
};

}  // namespace pybind11::detail

namespace hogscan::bindings {

/// Takes height x width x channels. The view lasts as long as the array.
ImageView view_of(const py::array& image);

/// Lets Python make a struct from any of its fields by name, and from nothing else.
template <class Struct>
py::class_<Struct> bind_struct(py::module_& module, const char* name) {
  return py::class_<Struct>(module, name).def(py::init([](const py::kwargs& fields) {
    Struct made;
    // The view is dear, and the options of each scan are made without keywords to avoid it.
    if (fields.empty()) return made;
    const py::object view = py::cast(&made, py::return_value_policy::reference);
    for (const auto& [field, value] : fields) py::setattr(view, field, value);
    return made;
  }));
}

using Floats = py::array_t<float, py::array::c_style | py::array::forcecast>;

/// A field that Python sees as a flat array, and may set from one of any shape.
template <class Struct>
void bind_floats(py::class_<Struct>& bound, const char* name, std::vector<float> Struct::* field) {
  bound.def_property(
      name,
      [field](const Struct& self) {
        return Floats(static_cast<py::ssize_t>((self.*field).size()), (self.*field).data());
      },
      [field](Struct& self, const Floats& values) {
        (self.*field).assign(values.data(), values.data() + values.size());
      });
}

void bind_learning(py::module_& module);
void bind_unlocking(py::module_& module);
void bind_options(py::module_& module);
void bind_descriptors(py::module_& module);
void bind_model(py::module_& module);
void bind_detector(py::module_& module);

}  // namespace hogscan::bindings
