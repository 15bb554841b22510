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

Taps<const int> LevelRows::plan(const Axis& axis, int area_one, int start, int count,
                                Buffer<int>& memory) const {
  const std::ptrdiff_t room = round_up(count, kernels_->lanes);
  int* first = memory.reserve(3 * room);
  const Taps<int> taps{first, first + room, first + 2 * room};
  const Border border = border_;
  const int size = axis.level_size;
  for (int i = 0; i < count; ++i) taps.first[i] = inside(start + i, size, border);
  if (resampling_ == Resampling::opencv) {
    kernels_->opencv_taps(axis, count, taps);
  } else {
    kernels_->area_taps(axis, area_one, count, taps);
  }
  return {taps.first, taps.second_weight, taps.third_weight};
}

void LevelRows::plan_rows(int start, int count) {
  row_taps_ = plan(y_, kQ15One, start, count, row_plan_);
  planned_top_ = start;
  planned_bottom_ = start + count;
}

void LevelRows::select(int first, int pitch, Border border) {
  border_ = border;
  pitch_ = pitch;
  const std::ptrdiff_t length = pitch;
  const bool is_fine = resampling_ == Resampling::opencv;
  const int one = is_fine ? kFineOne : kFixedOne;
  const int taps = !is_fine && x_.ratio > 1 ? 3 : 2;
  const Taps<const int> columns = plan(x_, kFixedOne, first, pitch, column_plan_);
  const PackedTaps packed{weights_.reserve(3 * length), group_start_.reserve(length / 8),
                          picks_.reserve(2 * length), byte_weights_.reserve(length)};
  const int span = kernels_->pack_taps(columns, one, pitch, packed) + taps;
  packed_columns_ = {taps, is_fine, span, columns.first, packed};
  planned_bottom_ = planned_top_;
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
  if (y < planned_top_ || y >= planned_bottom_) plan_rows(y, kRowsPlannedAtOnce);
  const int first = row_taps_.first[y - planned_top_];
  const int second_weight = row_taps_.second_weight[y - planned_top_];
  const int third_weight = row_taps_.third_weight[y - planned_top_];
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
  plan_rows(top, bottom - top);
  const int first = row_taps_.first[0];
  const int count = std::min(row_taps_.first[bottom - top - 1] + 3, y_.source_size) - first;
  const int length = channels_ * pitch_;
  std::int16_t* rows = across_.reserve(std::ptrdiff_t{count + 2} * length);
  held_rows_.fill(-1);
  Planes<const std::uint8_t> source = octaves_->row(octave_, first);
  source.count *= count;
  kernels_->resample_across(source, packed_columns_, pitch_, {rows, pitch_, source.count});
  kernels_->blend_rows(rows, row_taps_, bottom - top, length, out);
}

void LevelRows::read(int y, Tone tone, float* out) {
  read_fixed(y, fixed_.data());
  const float divisor = tone == Tone::unit ? 255 * kFixedOne : kFixedOne;
  kernels_->tone_fixed(fixed_.data(), channels() * pitch_, divisor, tone == Tone::root, out);
}

}  // namespace hogscan
