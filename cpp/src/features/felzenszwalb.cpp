// Felzenszwalb's 31 channels, in VLFeat's variant; docs/method.md has the definition.
//
// Gap g is the pixels between the centres of cells g - 1 and g, in either direction. Each row of
// gaps votes into two rows of cells. A cell is normalised once the row below it is complete.
#include "features/extractor.hpp"

namespace hogscan {

namespace {

class CellExtractor final : public Extractor {
 public:
  void start(const Descriptor& any, PixelSupply supply, const GridPart& part,
             const Kernels& kernels) override {
    const auto& descriptor = std::get<Felzenszwalb>(any);
    cell_ = descriptor.cell;
    colour_ = descriptor.colour;
    supply_ = supply;
    if (!supply.integer_gradients) supply_.fixed = nullptr;
    channels_ = supply.rows->channels();
    kernels_ = &kernels;
    part_ = part;
    grid_ = grid_shape(descriptor, part.gridded());
    const int first = std::max(part.first_column - 1, 0);
    cells_ = std::min(part.first_column + part.columns + 1, grid_.columns) - first;
    skipped_ = part.first_column - first;
    left_ = part.shift_x + gap_start(first);
    width_ = (cells_ + 1) * cell_;
    pitch_ = round_up(width_ + 2, kernels.lanes);
    cell_pitch_ = round_up(cells_ + 2, 16) + 16;
    supply.rows->select(part.left + left_ - 1, static_cast<int>(pitch_), Border::replicate);
    reserve();
    plan_shares();

    row_ = part.first_row;
    gap_ = std::max(row_ - 1, 0);
    first_read_ = gap_start(gap_) - 1;
    read_row(first_read_);
    read_row(first_read_ + 1);
    vote_gap();
    factors_below(row_ - 1);
  }

  void next_row(float* out) override {
    const float* above = factors_of(row_ - 1);
    const float* below = factors_below(row_);
    kernels_->normalise_cells({histogram_of(row_) + skipped_, above + skipped_, below + skipped_,
                               colour_ ? mean_colours(row_) : nullptr, cell_pitch_,
                               1 / static_cast<float>(cell_ * cell_)},
                              part_.columns, out);
    ++row_;
  }

 private:
  [[nodiscard]] int gap_start(int gap) const { return (gap - 1) * cell_ + cell_ / 2; }

  void reserve() {
    const std::ptrdiff_t row = channels_ * pitch_;
    if (supply_.fixed != nullptr) {
      fixed_pixels_.reserve(3 * row);
    } else {
      pixels_.reserve(3 * row);
    }
    magnitude_.reserve(cell_ * pitch_);
    direction_.reserve(cell_ * pitch_);
    std::fill_n(histograms_.reserve(3 * cell_pitch_ * kDirections), 3 * cell_pitch_ * kDirections,
                0.0F);
    energies_.reserve(2 * cell_pitch_);
    factors_.reserve(2 * cell_pitch_);
    if (!colour_) return;
    colour_sums_.reserve(4 * row + std::ptrdiff_t{16} * cell_);
    fixed_colour_sums_.reserve(4 * row);
    colours_.reserve(3 * cell_pitch_);
    colour_shift_ = 0;
    while ((255 * kFixedOne >> colour_shift_) * cell_ > 32767) ++colour_shift_;
    const int white = supply_.fixed != nullptr ? 255 * kFixedOne >> colour_shift_ : 1;
    float* box = box_.reserve(cell_ + 4);
    std::fill_n(std::fill_n(box, cell_, 1 / static_cast<float>(cell_ * cell_ * white)), 4, 0.0F);
  }

  void plan_shares() {
    const float scale = supply_.fixed != nullptr ? 1.0F / (255 * kFixedOne) : 1;
    const auto later_share = [&](int i) {
      const int from_cell_edge = cell_ / 2 + i;
      return static_cast<float>((from_cell_edge + 0.5) / cell_ - 0.5);
    };
    float* shares = shares_.reserve(std::ptrdiff_t{4} * cell_ * cell_);
    for (int y = 0; y < cell_; ++y) {
      for (int x = 0; x < cell_; ++x) {
        for (const float across : {1 - later_share(x), later_share(x)}) {
          for (const float down : {1 - later_share(y), later_share(y)})
            *shares++ = across * down * scale;
        }
      }
    }
  }

  /// Votes start at cell -1, so it is that one which lies on a vector's boundary.
  float* histogram_of(int row) {
    return histograms_.data() + 1 + (row + 3) % 3 * cell_pitch_ * kDirections;
  }
  /// Has a copy of the outermost cell at either end.
  float* energy_of(int row) { return energies_.data() + row % 2 * cell_pitch_; }
  float* factors_of(int upper_row) { return factors_.data() + (upper_row + 2) % 2 * cell_pitch_; }

  [[nodiscard]] std::ptrdiff_t pixel_offset(int y) const {
    return (y - first_read_) % 3 * pitch_ * channels_;
  }

  template <class T>
  [[nodiscard]] RowTriple<T> rows_around(const T* pixels, int y) const {
    return {pixels + pixel_offset(y - 1), pixels + pixel_offset(y), pixels + pixel_offset(y + 1),
            pitch_, channels_};
  }

  /// `y` counts from the grid's origin.
  void read_row(int y) {
    const int source_y = part_.top + part_.shift_y + y;
    const int count = static_cast<int>(channels_ * pitch_);
    const bool summed = colour_ && y >= 0;
    const std::ptrdiff_t sums_at = summed ? std::ptrdiff_t{y / cell_ % 4} * count : 0;
    const bool starts_cell = y % cell_ == 0 || y == first_read_;
    if (supply_.fixed != nullptr) {
      std::int16_t* row = fixed_pixels_.data() + pixel_offset(y);
      supply_.fixed->read_fixed(source_y, row);
      if (!summed) return;
      if (starts_cell) std::fill_n(fixed_colour_sums_.data() + sums_at, count, 0);
      kernels_->add_fixed(row, count, colour_shift_, fixed_colour_sums_.data() + sums_at);
    } else {
      float* row = pixels_.data() + pixel_offset(y);
      supply_.rows->read(source_y, Tone::unit, row);
      if (!summed) return;
      if (starts_cell) std::fill_n(colour_sums_.data() + sums_at, count, 0.0F);
      kernels_->add_floats(row, count, colour_sums_.data() + sums_at);
    }
  }

  const float* mean_colours(int row) {
    const int count = static_cast<int>(channels_ * pitch_);
    const std::ptrdiff_t sums_at = std::ptrdiff_t{row % 4} * count;
    float* sums = colour_sums_.data() + sums_at;
    if (supply_.fixed != nullptr)
      kernels_->tone_fixed(fixed_colour_sums_.data() + sums_at, count, 1, false, sums);
    const int first = part_.shift_x + part_.first_column * cell_ - (left_ - 1);
    kernels_->pool_across({sums + first, channels_ == 1 ? 0 : pitch_, 3}, cell_, box_.data(),
                          (cell_ + 3) / 4, part_.columns, {colours_.data(), cell_pitch_, 3});
    return colours_.data();
  }

  void find_directions(int y, float* magnitude, std::uint16_t* direction) {
    if (supply_.fixed != nullptr) {
      kernels_->directions_fixed(rows_around(fixed_pixels_.data(), y), width_, magnitude,
                                 direction);
    } else {
      kernels_->directions(rows_around(pixels_.data(), y), width_, magnitude, direction);
    }
    // Only interior pixels vote.
    std::fill(magnitude, magnitude + std::clamp(1 - left_, 0, width_), 0.0F);
    std::fill(magnitude + std::clamp(part_.size.width - 1 - left_, 0, width_), magnitude + width_,
              0.0F);
  }

  /// Completes the cell row above this gap.
  void vote_gap() {
    const int top = gap_start(gap_);
    const int first = std::clamp(1 - part_.shift_y - top, 0, cell_);
    const int end = std::clamp(part_.gridded().height - 1 - top, 0, cell_);
    for (int i = 0; i < cell_; ++i) {
      read_row(top + i + 1);
      if (i < first || i >= end) continue;
      find_directions(top + i, magnitude_.data() + i * pitch_, direction_.data() + i * pitch_);
    }
    kernels_->vote_cells({magnitude_.data(), direction_.data(), pitch_, cell_, first, end, cells_,
                          shares_.data(), histogram_of(gap_ - 1), histogram_of(gap_), cell_pitch_});
    if (gap_ > 0) {
      float* energy = energy_of(gap_ - 1);
      kernels_->cell_energy(histogram_of(gap_ - 1) - 1, cell_pitch_, cells_ + 1, energy);
      energy[0] = energy[1];
      energy[cells_ + 1] = energy[cells_];
    }
    ++gap_;
  }

  /// The factors of the blocks that hold this cell row and the next.
  const float* factors_below(int row) {
    const int next = std::min(row + 1, grid_.rows - 1);
    while (gap_ <= next + 1) vote_gap();
    kernels_->block_factors(energy_of(std::max(row, 0)), energy_of(next), cells_ + 1,
                            factors_of(row));
    return factors_of(row);
  }

  PixelSupply supply_;
  const Kernels* kernels_ = nullptr;
  GridPart part_;
  GridShape grid_;
  int cell_ = 0;
  bool colour_ = false;
  int channels_ = 0;
  /// The cells that get votes: those asked for and, where the grid has them, one more each side.
  int cells_ = 0;
  int skipped_ = 0;
  int left_ = 0;
  int width_ = 0;
  int row_ = 0;
  int gap_ = 0;
  int first_read_ = 0;
  int colour_shift_ = 0;
  std::ptrdiff_t pitch_ = 0;
  std::ptrdiff_t cell_pitch_ = 0;
  Buffer<float> pixels_;
  Buffer<std::int16_t> fixed_pixels_;
  Buffer<float> magnitude_;
  Buffer<std::uint16_t> direction_;
  Buffer<float> shares_;
  Buffer<float> histograms_;
  Buffer<float> energies_;
  Buffer<float> factors_;
  Buffer<float> colour_sums_;
  Buffer<std::int16_t> fixed_colour_sums_;
  Buffer<float> box_;
  Buffer<float> colours_;
};

}  // namespace

std::unique_ptr<Extractor> make_extractor(const Felzenszwalb& /*kind*/) {
  return std::make_unique<CellExtractor>();
}

}  // namespace hogscan
