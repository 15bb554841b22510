#include "image/resampler.hpp"

#include <cmath>

namespace hogscan {

namespace {

constexpr int kQ15One = 32768;
constexpr int kRowsPlannedAtOnce = 32;

}  // namespace

void LevelRows::start(const Octaves& octaves, const Level& level, Resampling resampling,
                      const Kernels& kernels) {
  octaves_ = &octaves;
  kernels_ = &kernels;
  channels_ = octaves.channels();
  resampling_ = resampling;
  octave_ = resampling == Resampling::opencv ? 0 : Octaves::for_scale(level.scale);
  const double ratio = std::ldexp(level.scale, -octave_);
  x_ = {level.size.width, octaves.size(octave_).width, 0, ratio};
  y_ = {level.size.height, octaves.size(octave_).height, 0, ratio};
}

void LevelRows::start(const Octaves& octaves, const Box& box, Size size, const Kernels& kernels) {
  octaves_ = &octaves;
  kernels_ = &kernels;
  channels_ = octaves.channels();
  resampling_ = Resampling::antialiased;
  octave_ = octaves.for_box(box, size);
  const double unit = std::ldexp(1.0, -octave_);
  const Size source = octaves.size(octave_);
  x_ = {size.width, source.width, box.x0 * unit, (box.x1 - box.x0) * unit / size.width};
  y_ = {size.height, source.height, box.y0 * unit, (box.y1 - box.y0) * unit / size.height};
}

void LevelRows::plan(const Axis& axis, int one, int start, int count, TapRun& run) const {
  const std::ptrdiff_t room = round_up(count, kernels_->lanes);
  int* memory = run.memory.reserve(3 * room);
  const Taps<int> taps{memory, memory + room, memory + 2 * room};
  const Border border = border_;
  const int size = axis.level_size;
  for (int i = 0; i < count; ++i) taps.first[i] = inside(start + i, size, border);
  if (resampling_ == Resampling::opencv) {
    kernels_->opencv_taps(axis, count, taps);
  } else {
    kernels_->area_taps(axis, one, count, taps);
  }
  run.start = start;
  run.count = count;
  run.taps = {taps.first, taps.second_weight, taps.third_weight};
}

void LevelRows::select(int first, int pitch, Border border) {
  border_ = border;
  pitch_ = pitch;
  const std::ptrdiff_t length = pitch;
  const bool is_fine = resampling_ == Resampling::opencv;
  const int one = is_fine ? kFineOne : kFixedOne;
  const int taps = !is_fine && x_.ratio > 1 ? 3 : 2;
  plan(x_, one, first, pitch, columns_);
  const PackedTaps packed{weights_.reserve(3 * length), group_start_.reserve(length / 8),
                          picks_.reserve(2 * length), byte_weights_.reserve(length)};
  const int span = kernels_->pack_taps(columns_.taps, one, pitch, packed) + taps;
  packed_columns_ = {taps, is_fine, span, columns_.taps.first, packed};
  rows_.count = 0;
  held_rows_.fill(-1);
  across_.reserve(3 * length * channels_);
  fixed_.reserve(length * channels_);
}

inline const std::int16_t* LevelRows::source_row(int y) {
  const std::ptrdiff_t slot = y % 3;
  const int planes = channels();
  std::int16_t* row = across_.data() + slot * planes * pitch_;
  if (held_rows_[slot] != y) {
    kernels_->resample_across(octaves_->row(octave_, y), packed_columns_, pitch_,
                              {row, pitch_, planes});
    held_rows_[slot] = y;
  }
  return row;
}

void LevelRows::read_fixed(int y, std::int16_t* out) {
  if (y < rows_.start || y >= rows_.start + rows_.count)
    plan(y_, kQ15One, y, kRowsPlannedAtOnce, rows_);
  const int first = rows_.taps.first[y - rows_.start];
  const int second_weight = rows_.taps.second_weight[y - rows_.start];
  const int third_weight = rows_.taps.third_weight[y - rows_.start];
  const std::int16_t* top = source_row(first);
  const std::array rows{top, second_weight > 0 ? source_row(first + 1) : top,
                        third_weight > 0 ? source_row(first + 2) : top};
  if (resampling_ == Resampling::opencv) {
    kernels_->blend_down_rounded(rows.data(), second_weight, channels_ * pitch_, out);
  } else {
    kernels_->blend_down(rows.data(), second_weight, third_weight, channels_ * pitch_, out);
  }
}

void LevelRows::read_fixed(int top, int bottom, std::int16_t* out) {
  plan(y_, kQ15One, top, bottom - top, rows_);
  const int first = rows_.taps.first[0];
  const int count = std::min(rows_.taps.first[bottom - top - 1] + 3, y_.source_size) - first;
  const int length = channels_ * pitch_;
  std::int16_t* rows = across_.reserve(std::ptrdiff_t{count + 2} * length);
  held_rows_.fill(-1);
  Planes<const std::uint8_t> source = octaves_->row(octave_, first);
  source.count *= count;
  kernels_->resample_across(source, packed_columns_, pitch_, {rows, pitch_, source.count});
  kernels_->blend_rows(rows, rows_.taps, bottom - top, length, out);
}

void LevelRows::read(int y, Tone tone, float* out) {
  read_fixed(y, fixed_.data());
  const float divisor = tone == Tone::unit ? 255 * kFixedOne : kFixedOne;
  kernels_->tone_fixed(fixed_.data(), channels() * pitch_, divisor, tone == Tone::root, out);
}

}  // namespace hogscan
