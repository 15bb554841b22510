#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "hogscan/model.hpp"
#include "hogscan/options.hpp"
#include "hogscan/scan.hpp"
#include "hogscan/workspace.hpp"

namespace hogscan {

/// Immutable and cheap to copy; threads may share one. Bad input throws Error.
class Detector {
 public:
  explicit Detector(Model model);
  /// On Windows, `path` is UTF-8.
  static Detector load(const std::string& path);
  static Detector load(const void* bytes, std::size_t size);

  [[nodiscard]] const Model& model() const;

  /// Boxes clipped to the image, by falling score.
  [[nodiscard]] std::vector<Detection> detect(
      const ImageView& image, const Options& options = {},
      Workspace& workspace = Workspace::of_this_thread()) const;

  // The rest is for trainers, benchmarks and callers with a pyramid of their own.

  /// Every window at or above the threshold, by falling score, before suppression. No verifier
  /// takes part, so the threshold is one of linear scores.
  [[nodiscard]] std::vector<Candidate> candidates(const ImageView& image,
                                                  const Options& options = {},
                                                  TaskTimes* times = nullptr) const;

  /// Those of them that a verifier would be given first, if its `merge_iou` were this.
  [[nodiscard]] std::vector<Candidate> proposals(const ImageView& image, double merge_iou,
                                                 const Options& options = {}) const;

  /// What one more look would be given after all of the verifier's, if its `merge_iou` were this.
  /// A box is the upright object's, before it is turned about its centre by its angle.
  [[nodiscard]] std::vector<Candidate> sifted(const ImageView& image, double merge_iou,
                                              const Options& options = {}) const;

  /// The candidates over this pyramid, which stands in for the options of size and spacing.
  [[nodiscard]] std::vector<Candidate> scan(const ImageView& image, const Pyramid& pyramid,
                                            const Options& options = {}) const;

  /// Writes the features that a scan with these options scores at `windows[i]` to `out[i]`,
  /// which has room for as many floats as the window's template has weights. The padding grows
  /// for a window that passes it.
  void features(const ImageView& image, const std::vector<Window>& windows,
                const std::vector<float*>& out, const Options& options = {}) const;

  /// All the windows that a scan of an image of this size scores.
  [[nodiscard]] std::vector<WindowGrid> layout(Size image, const Options& options = {}) const;

  /// Where a window's object lies in the image.
  [[nodiscard]] Box box_of(const Window& window) const;

  /// The window centred on `box`, on the level of a default scan where its height fits best.
  [[nodiscard]] Window window_on(const Box& box, int template_index) const;

  /// What the size prior adds to a window's score.
  [[nodiscard]] float prior_of(const Window& window) const;

  /// How likely a detection of this score is to be right; nothing for an uncalibrated model.
  [[nodiscard]] std::optional<float> probability_of(float score) const;

  /// Whether it reaches the model's own threshold for its class, whatever the call's was.
  [[nodiscard]] bool is_confident(const Detection& detection) const;

 private:
  std::shared_ptr<const struct PreparedModel> prepared_;
};

}  // namespace hogscan
