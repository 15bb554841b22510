// The inner loops, as a table that each instruction set fills from the same source.
//
// Kernels have no scalar tails: they round counts up to whole vectors, so every row that they
// touch must be a multiple of `lanes` long. A value therefore never depends on its place in a row.
#pragma once

#include <cstddef>
#include <cstdint>

#include "hogscan/normalisation.hpp"

namespace hogscan {

/// Resampled pixels are 16-bit, with this many steps to one 8-bit level.
constexpr int kFixedOne = 64;
/// The sum of one pixel's weights in OpenCV's resampling.
constexpr int kFineOne = 256;
/// Byte features are floats times this.
constexpr float kByteScale = 160;
/// The vectors of bytes whose products share a 16-bit sum in `sift_windows`.
constexpr int kSiftedRun = 8;
/// Felzenszwalb's signed directions.
constexpr int kDirections = 18;

/// Networks work on this many channels at a time.
constexpr int kChannelGroup = 16;
/// A layer in bytes takes this many neighbouring inputs at a time, and works on rows in fours.
constexpr int kRunInputs = 16;
constexpr int kSpareRows = 3;
/// The byte that stands for a network's value 1. An eighth bit would halve the weights' range.
constexpr int kActivationOne = 127;
/// In training, the largest activation. Without one, rare peaks would take most of a byte's steps.
constexpr float kLargestActivation = 4;
/// In a patch, the byte of a channel's mean, and the steps to one standard deviation.
constexpr int kPatchZero = 64;
constexpr int kPatchDeviation = 20;

/// `count` planes, `pitch` elements apart.
template <class T>
struct Planes {
  T* data;
  std::ptrdiff_t pitch;
  int count;
};

/// Three neighbouring rows, each in planes. Output i is for the pixel at index i + 1.
template <class T>
struct RowTriple {
  const T* above;
  const T* centre;
  const T* below;
  std::ptrdiff_t pitch;
  int channels;
};

/// A later row, whose square roots are taken while the divider would be idle. They are of the
/// fixed-point numbers, unscaled. May be null.
struct FreshRow {
  const std::int16_t* fixed;
  float* roots;
};

/// How a level's pixels lie over those of its source, along x or y.
struct Axis {
  int level_size;
  int source_size;
  double origin;
  /// Source pixels per level pixel.
  double ratio;
};

/// How each resampled pixel is mixed from three neighbours along one axis.
template <class Int>
struct Taps {
  /// The index of the first neighbour, whose weight is what the others leave.
  Int* first;
  Int* second_weight;
  Int* third_weight;
};

/// The taps of a row, laid out for vectors. The rows of each table are as long as that row.
struct PackedTaps {
  /// A row for each tap.
  std::uint16_t* weights;
  /// For each 8 outputs, their leftmost source pixel.
  std::ptrdiff_t* group_start;
  /// Two rows of byte pairs, for taps 0 and 1 and for tap 2: indices from the group's start.
  std::uint16_t* picks;
  /// The weights of taps 0 and 1, as byte pairs.
  std::uint16_t* byte_weights;
};

struct ColumnTaps {
  /// 2 or 3.
  int taps;
  /// The weights are in 1 / kFineOne, not 1 / kFixedOne. Results count from 128 levels up.
  bool is_fine;
  /// The most source pixels that a group spans.
  int span;
  const int* first;
  PackedTaps packed;
};

/// One slab of Dalal-Triggs pixel rows, and four weightings of them to sum down each column.
struct SlabVotes {
  const float* magnitude;
  const float* position;
  std::ptrdiff_t pitch;
  int rows;
  /// One more than the bins.
  int planes;
  /// rows x 4.
  const float* weights;
  /// Whether the sums are of ramps. Then the rows are 8, weighting 1 is zero in the first four and
  /// weighting 2 in the rest, and weightings 2 and 3 are carried.
  bool sums_ramps;
  /// Each of `sums` has that many planes. The votes are added to it if it is carried.
  bool carried[4];
  float* sums[4];
};

/// The pixel rows between two rows of Felzenszwalb cell centres.
struct CellVotes {
  const float* magnitude;
  const std::uint16_t* direction;
  std::ptrdiff_t pitch;
  int cell;
  int first_row;
  int end_row;
  int cells;
  /// cell x cell x 4: a pixel's shares for the cells up-left, down-left, up-right, down-right.
  const float* shares;
  /// A plane per direction. Votes are added to `upper` and replace `lower`.
  float* upper;
  float* lower;
  std::ptrdiff_t cell_pitch;
};

struct CellRow {
  const float* histogram;
  /// Factors of the blocks above and below: cell i lies in blocks i and i + 1.
  const float* factors_above;
  const float* factors_below;
  /// Mean red, green and blue, or null for 31 channels.
  const float* colour;
  std::ptrdiff_t pitch;
  float inverse_area;
};

/// One template over one row of windows. `rows[r] + offsets[i]` is row r of window i.
template <class Feature, class Weight>
struct WindowRow {
  const Feature* const* rows;
  int row_count;
  /// Each row is `length` long, with 16 or more zeros before and after it.
  const Weight* weights;
  int length;
  std::ptrdiff_t pitch;
};

/// One step of early rejection. A window passes if its sum so far, with this row, reaches
/// intercept + slope * the score that it needs.
struct ByteStage {
  int row;
  float intercept;
  float slope;
};

/// The windows that are still in. Each list has room for 8 more than `count`.
struct Survivors {
  int* offsets;
  float* needed;
  float* sums;
  int count;
};

/// Matrix products whose left rows lie scattered, as those of a convolution do:
/// out[out_rows[i] + j] += the sum over k of left[rows[i] + terms[k]] * right[k * columns + j].
struct FloatProduct {
  const float* left;
  const int* rows;
  int row_count;
  const int* terms;
  int term_count;
  const float* right;
  /// A multiple of kChannelGroup.
  int columns;
  float* out;
  const int* out_rows;
};

/// One layer in bytes. A run's inputs start at `inputs[rows[i] + runs[k]]`.
struct ByteLayer {
  const std::uint8_t* inputs;
  /// With kSpareRows more valid entries, whose outputs are written too.
  const int* rows;
  int row_count;
  const int* runs;
  int run_count;
  /// By group of channels, run, four inputs, channel and input. Small enough for `dot_bytes`.
  const std::int8_t* weights;
  int channels;
  /// An output is its sum times its channel's scale, plus its bias.
  const float* scales;
  const float* biases;
  /// One of the two is set. Bytes are rounded down, and cut off at 0 and kActivationOne.
  std::uint8_t* bytes_out;
  float* floats_out;
};

/// A patch before it is standardised. Each row has a plane for each of `channels`.
struct RawPatch {
  std::int16_t* colours;
  int channels;
  /// One plane a row: -1 inside the image, and 0 outside it and in the row's filling.
  std::int16_t* mask;
  std::ptrdiff_t pitch;
  int width;
  int height;
};

/// A patch at an angle. Places are in pixels of `source`, from the first one's centre.
struct TurnedPlaces {
  /// Rows follow each other, each with all its planes.
  Planes<const std::uint8_t> source;
  int source_width;
  int source_height;
  /// Of the patch's first pixel, then the steps along a row and down a column: each x, then y.
  float start[2];
  float across[2];
  float down[2];
};

/// Batch normalisation and a capped ReLU, over `rows` x `channels` values.
struct Normalising {
  const float* values;
  std::ptrdiff_t rows;
  std::ptrdiff_t channels;
  const float* gains;
  const float* shifts;
  /// Each channel's mean, then each one's variance.
  float* moments;
};

/// An overlap with a box: a part of the smaller area, or one of both areas together.
struct Overlap {
  float x0, y0, x1, y1;
  float of_smaller;
  float of_both;
};

struct Kernels {
  const char* name;
  /// 16-bit lanes in a vector.
  int lanes;

  /// Packed 8-bit pixels of 3 or 4 channels to three planes, or to their luma. Reads no further.
  void (*split_pixels)(const std::uint8_t* pixels, int channels, int count, bool bgr,
                       Planes<std::uint8_t> out);
  /// Reads exactly `count` values.
  void (*widen_bytes)(const std::uint8_t* values, std::ptrdiff_t step, int count, float* out);
  /// Means of 2 x 2 pixels.
  void (*halve)(const std::uint8_t* upper, const std::uint8_t* lower, int count, std::uint8_t* out);
  /// The shares, out of `one`, of the source pixels under a box of one to two pixels. `taps.first`
  /// comes with each pixel's index in the level.
  void (*area_taps)(Axis axis, int one, int count, Taps<int> taps);
  /// The same for OpenCV's bilinear resampling, out of kFineOne.
  void (*opencv_taps)(Axis axis, int count, Taps<int> taps);
  /// Returns the largest distance of a first tap from its group's start.
  int (*pack_taps)(Taps<const int> taps, int one, int count, PackedTaps out);
  void (*resample_across)(Planes<const std::uint8_t> source, const ColumnTaps& taps, int count,
                          Planes<std::int16_t> out);
  /// The weights are in 1/32768, and row 0 has the rest.
  void (*blend_down)(const std::int16_t* const* rows, int second_weight, int third_weight,
                     int count, std::int16_t* out);
  /// The same for many rows of `length` values. `rows` starts at the first that the taps name, and
  /// has two more after the last.
  void (*blend_rows)(const std::int16_t* rows, Taps<const int> taps, int count, int length,
                     std::int16_t* out);
  /// For two fine rows. The weight is in 1 / kFineOne; the result is rounded to 8 bits.
  void (*blend_down_rounded)(const std::int16_t* const* rows, int second_weight, int count,
                             std::int16_t* out);
  /// out = values / divisor, or its square root.
  void (*tone_fixed)(const std::int16_t* values, int count, float divisor, bool root, float* out);
  void (*tone_floats)(const float* values, int count, float divisor, bool root, float* out);

  /// Gradient magnitude, and angle as a position in [0, bins] with bin centres at whole numbers.
  void (*angles)(const RowTriple<float>& rows, FreshRow fresh, int count, int bins, bool is_signed,
                 float* magnitude, float* position);
  void (*vote_down)(const SlabVotes& slab, int count);
  /// out[i] = the dot product of `4 * quads` weights with the values from `i * step` on.
  void (*pool_across)(Planes<const float> values, int step, const float* weights, int quads,
                      int count, Planes<float> out);
  /// The same for both cells of blocks of 16 pixels, 8 apart, with 16 weights for each cell.
  void (*pool_usual_blocks)(Planes<const float> values, const float* left_weights,
                            const float* right_weights, int count, Planes<float> left,
                            Planes<float> right);
  /// The votes of one cell in each of `count` blocks, from its pooled ramps.
  void (*bins_from_ramps)(Planes<const float> ramps, int count, Planes<float> bins);
  /// Writes blocks one after another, each filled up with zeros to a multiple of 4 values.
  void (*normalise_blocks)(Planes<const float> blocks, int count, Normalisation norm, float clip,
                           float* out);

  /// Gradient magnitude, and direction in the form that `vote_cells` takes.
  void (*directions)(const RowTriple<float>& rows, int count, float* magnitude,
                     std::uint16_t* direction);
  void (*directions_fixed)(const RowTriple<std::int16_t>& rows, int count, float* magnitude,
                           std::uint16_t* direction);
  void (*vote_cells)(const CellVotes& votes);
  void (*cell_energy)(const float* histogram, std::ptrdiff_t pitch, int count, float* out);
  void (*block_factors)(const float* upper, const float* lower, int count, float* out);
  /// Writes cells of 32 values, or of 36 with colour; the last is zero.
  void (*normalise_cells)(const CellRow& row, int count, float* out);
  void (*add_floats)(const float* values, int count, float* sums);
  /// Adds values >> shift.
  void (*add_fixed)(const std::int16_t* values, int count, int shift, std::int16_t* sums);

  void (*quantise)(const float* features, int count, std::uint8_t* out);
  /// Keeps, at the front of the offsets, the windows that pass a stage for each row. Returns how
  /// many.
  int (*reject_windows)(const WindowRow<std::uint8_t, std::int8_t>& row, const ByteStage* stages,
                        Survivors windows);
  /// The same with one limit, for the whole sum. 16-bit sums take up to kSiftedRun vectors.
  int (*sift_windows)(const WindowRow<std::uint8_t, std::int8_t>& row, float limit, int* offsets,
                      int count);
  void (*score_windows)(const WindowRow<float, float>& row, const int* offsets, int count,
                        float* scores);

  /// Sets a flag to 1 for each box that overlaps so much. The planes are x0, y0, x1 and y1.
  void (*flag_overlaps)(Planes<const float> edges, int count, const Overlap& least,
                        std::uint8_t* flags);

  /// Bilinear. Fills the colours and the mask.
  void (*read_turned)(const TurnedPlaces& places, const RawPatch& patch);
  /// Writes packed pixels, and up to `pitch` more.
  void (*standardise_patch)(const RawPatch& patch, std::uint8_t* out);
  void (*byte_layer)(const ByteLayer& layer);
  void (*float_product)(const FloatProduct& product);
  /// Writes the moments and the activations.
  void (*normalise_batch)(const Normalising& batch, float* out);
  /// Turns the gradient of the activations into that of the values, in place. Writes those of the
  /// gains, then of the shifts.
  void (*normalise_batch_backward)(const Normalising& batch, float* gradient, float* parameters);
};

}  // namespace hogscan
