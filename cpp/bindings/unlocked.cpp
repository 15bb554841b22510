#include "unlocked.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "bindings.hpp"

namespace hogscan::bindings {

namespace {

/// Signals reach only Python's main thread, so a pool stops its threads' calls with one of these.
struct StopFlag {
  std::atomic<bool> is_set{false};
};

thread_local std::shared_ptr<const StopFlag> watched_flag;

/// At exit, Python ends a daemon thread that asks for the GIL by unwinding its stack, which C++
/// answers with an abort. The thread sleeps here instead, until the process is gone.
void take_gil(PyThreadState* state) {
  struct Sleeper {  // NOLINT(*-special-member-functions)
    bool is_unwinding = true;
    ~Sleeper() {
      while (is_unwinding) std::this_thread::sleep_for(std::chrono::hours(1));  // NOLINT(*-loop)
    }
  } sleeper;
  PyEval_RestoreThread(state);
  sleeper.is_unwinding = false;
}

}  // namespace

void run_unlocked(const std::function<void(const StopQuestion&)>& work) {
  PyThreadState* state = PyThreadState_Get();
  const StopQuestion should_stop = [state] {
    if (watched_flag) return watched_flag->is_set.load();
    take_gil(state);
    const bool has_raised = PyErr_CheckSignals() != 0;
    PyEval_SaveThread();
    return has_raised;
  };
  std::exception_ptr failure;
  PyEval_SaveThread();
  try {
    work(should_stop);
  } catch (...) {
    failure = std::current_exception();
  }
  take_gil(state);
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  if (failure) std::rethrow_exception(failure);
}

void bind_unlocking(py::module_& module) {
  py::register_exception<Cancelled>(module, "Cancelled");
  py::class_<StopFlag, std::shared_ptr<StopFlag>>(module, "StopFlag")
      .def(py::init<>())
      .def("set", [](StopFlag& flag) { flag.is_set = true; })
      .def("watch", [](std::shared_ptr<StopFlag> flag) { watched_flag = std::move(flag); });
}

}  // namespace hogscan::bindings
