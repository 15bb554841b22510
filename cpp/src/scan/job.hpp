#pragma once

#include "hogscan/model.hpp"
#include "image/pixels.hpp"
#include "runtime/float_scope.hpp"
#include "runtime/team.hpp"
#include "scan/memory.hpp"
#include "scan/prepared_model.hpp"

namespace hogscan {

/// Throws Error for an option that is out of range.
Settings checked_settings(const Model& model, const Options& options);

/// One call on one image: all that its stages share. Making it checks the image and the options.
struct Job {
  Job(const PreparedModel& detector, const ImageView& image, const Options& asked,
      Workspace& workspace, TaskTimes* timed = nullptr);

  /// Fills `memory.octaves` with all that levels up to this scale are resampled from.
  void build_octaves(double largest_scale);

  /// The worker's extractor, started on a part of a level's grid.
  [[nodiscard]] Extractor& start_extractor(int worker, const Level& level, Resampling resampling,
                                           const GridPart& part) const;

  // NOLINTBEGIN(*-avoid-const-or-ref-data-members): a job lives on the stack of its call.
  const FloatScope float_scope;
  const PreparedModel& prepared;
  const Model& model;
  const Options& options;
  const Settings settings;
  const Kernels& kernels;
  /// The whole pixels of the image that are searched, and those pixels.
  const Box region;
  const Pixels pixels;
  /// What the work is cut up for. A timed job runs on one thread all the same.
  const int threads;
  TaskTimes* const times;
  Team team;
  const Lease lease;
  ScanMemory& memory;
  // NOLINTEND(*-avoid-const-or-ref-data-members)
  /// Set with the octaves, if the scores depend on it.
  bool is_grey = false;
};

}  // namespace hogscan
