// Dalal and Triggs' blocks, in OpenCV's variant; docs/method.md has the definition.
//
// A pixel's weight in a cell of a block (Gaussian times bilinear) separates in x and y. So rows
// are read in slabs of one block stride and summed down into every block row that holds them,
// and a finished block row is pooled across.
#include <algorithm>
#include <cmath>

#include "features/extractor.hpp"

namespace hogscan {

namespace {

/// Blocks of two cells of 8 pixels, a cell apart, have kernels of their own along either axis.
bool is_usual(int cell, int block, int stride) { return cell == 8 && block == 16 && stride == 8; }

/// The rounding in differences of ramps grows with the bins. A square root or a tiny clip would
/// magnify it, and without normalising it grows with the contrast.
bool can_sum_ramps(const DalalTriggs& d) {
  const bool is_forgiving = d.normalisation != Normalisation::l1_sqrt &&
                            d.normalisation != Normalisation::none && d.clip >= 0.05F;
  return is_usual(d.cell.height, d.block.height, d.block_stride.height) && d.bins <= 18 &&
         is_forgiving;
}

class BlockExtractor final : public Extractor {
 public:
  void start(const Descriptor& any, PixelSupply supply, const GridPart& part,
             const Kernels& kernels) override {
    const auto& descriptor = std::get<DalalTriggs>(any);
    descriptor_ = descriptor;
    RowSource& source = *supply.rows;
    source_ = &source;
    level_ = descriptor.gamma ? supply.fixed : nullptr;
    kernels_ = &kernels;
    columns_ = part.columns;
    phases_ = part.phases;
    cells_ = {descriptor.block.width / descriptor.cell.width,
              descriptor.block.height / descriptor.cell.height};
    const Size stride = descriptor.block_stride;
    slabs_ = (descriptor.block.height + stride.height - 1) / stride.height;
    width_ = columns_ * stride.width - stride.width / phases_ + descriptor.block.width;
    pitch_ = round_up(width_ + 2, kernels.lanes);
    block_pitch_ = round_up(columns_, kernels.lanes);
    planes_ = descriptor.bins + 1;
    sums_ramps_ = can_sum_ramps(descriptor);
    top_ = part.top + part.shift_y + part.first_row * stride.height;
    slab_ = 0;
    source.select(part.left + part.shift_x + part.first_column * stride.width - 1,
                  static_cast<int>(pitch_), Border::mirror);

    fresh_.reserve(pitch_ * source.channels());
    pixels_.reserve(4 * pitch_ * source.channels());
    magnitude_.reserve(stride.height * pitch_);
    position_.reserve(stride.height * pitch_);
    // One more set of sums takes the unused weightings, and pooling reads past the last.
    sums_.reserve((slabs_ * cells_.height + 1) * pitch_ * planes_ +
                  std::ptrdiff_t{16} * stride.width);
    pooled_.reserve(cells_.width * block_pitch_ * planes_);
    const std::ptrdiff_t stored = stored_channels(channels());
    float* blocks = blocks_.reserve(stored * block_pitch_);
    std::fill(blocks + channels() * block_pitch_, blocks + stored * block_pitch_, 0.0F);
    plan_weights();
    read_row(-1);
    read_row(0);
    read_row(1);
    while (slab_ < slabs_ - 1) vote_slab();
  }

  void next_row(float* out) override {
    vote_slab();
    for (int phase = 0; phase < phases_; ++phase) {
      write_blocks(phase * descriptor_.block_stride.width / phases_, out);
      out += std::ptrdiff_t{columns_} * stored_channels(channels());
    }
  }

 private:
  Planes<float> pooled_of(int cx) {
    return {pooled_.data() + block_pitch_ * cx * planes_, block_pitch_, planes_};
  }

  /// One row of cells of the finished blocks.
  void pool(const float* sums) {
    const int cell = descriptor_.cell.width;
    const int block = descriptor_.block.width;
    const int stride = descriptor_.block_stride.width;
    const auto weights_of = [&](std::ptrdiff_t cx) { return across_.data() + cx * (block + 4); };
    if (is_usual(cell, block, stride)) {
      kernels_->pool_usual_blocks({sums, pitch_, planes_}, weights_of(0), weights_of(1), columns_,
                                  pooled_of(0), pooled_of(1));
      return;
    }
    for (int cx = 0; cx < cells_.width; ++cx) {
      // A cell reaches half a cell into its neighbours.
      const int first = std::max(cx * cell - cell / 2, 0);
      const int end = std::min((cx + 1) * cell + cell / 2, block);
      kernels_->pool_across({sums + first, pitch_, planes_}, stride, weights_of(cx) + first,
                            (end - first + 3) / 4, columns_, pooled_of(cx));
    }
  }

  void write_cell(int cx, int cy) {
    const int bins = descriptor_.bins;
    const float* pooled = pooled_of(cx).data;
    float* cell = blocks_.data() + block_pitch_ * (cx * cells_.height + cy) * bins;
    if (sums_ramps_) {
      kernels_->bins_from_ramps({pooled, block_pitch_, planes_}, columns_,
                                {cell, block_pitch_, bins});
      return;
    }
    std::copy_n(pooled, bins * block_pitch_, cell);
    kernels_->add_floats(pooled + bins * block_pitch_, columns_, cell);
  }

  void write_blocks(int shift, float* out) {
    for (int cy = 0; cy < cells_.height; ++cy) {
      pool(sums_of(slab_ - slabs_, cy) + shift);
      for (int cx = 0; cx < cells_.width; ++cx) write_cell(cx, cy);
    }
    kernels_->normalise_blocks({blocks_.data(), block_pitch_, channels()}, columns_,
                               descriptor_.normalisation, descriptor_.clip, out);
  }

  [[nodiscard]] int channels() const { return cells_.width * cells_.height * descriptor_.bins; }
  /// Weighting w is for cell row w % cells of the block row in which this is slab w / cells.
  [[nodiscard]] int weightings() const { return slabs_ * cells_.height; }

  [[nodiscard]] float weight(int index, int cell_index, int cell, int block) const {
    const Size whole = descriptor_.block;
    const double sigma =
        descriptor_.sigma > 0 ? descriptor_.sigma : (whole.width + whole.height) / 8.0;
    const double share = 1 - std::abs((index + 0.5) / cell - 0.5 - cell_index);
    if (index >= block || share <= 0) return 0;
    const double distance = (index - block / 2.0) / sigma;
    // Denormal weights would be slow.
    return static_cast<float>(share * std::exp(-std::min(distance * distance / 2, 20.0)));
  }

  void plan_weights() {
    const Size block = descriptor_.block;
    const Size cell = descriptor_.cell;
    float* across = across_.reserve(std::ptrdiff_t{cells_.width} * (block.width + 4));
    for (int cx = 0; cx < cells_.width; ++cx) {
      for (int x = 0; x < block.width + 4; ++x) *across++ = weight(x, cx, cell.width, block.width);
    }
    const int rows = descriptor_.block_stride.height;
    const float scale = 1 / pixel_scale();
    float* down = down_.reserve(std::ptrdiff_t{round_up(weightings(), 4)} * rows);
    for (int group = 0; group < weightings(); group += 4) {
      for (int row = 0; row < rows; ++row) {
        for (int w = group; w < group + 4; ++w) {
          *down++ = scale * weight(w / cells_.height * rows + row, w % cells_.height, cell.height,
                                   block.height);
        }
      }
    }
  }

  float* sums_of(int block_row, int cy) {
    const int slot = (block_row + slabs_) % slabs_;
    return sums_.data() + pitch_ * (slot * cells_.height + cy) * planes_;
  }

  /// How many times too large `pixel_row` is. Roots of a level's fixed-point pixels are taken as
  /// they come, since the weights undo a scale for free.
  [[nodiscard]] float pixel_scale() const {
    return level_ != nullptr ? std::sqrt(float{kFixedOne}) : 1;
  }

  float* pixel_row(int row) {
    return pixels_.data() + (row + 1) % 4 * pitch_ * source_->channels();
  }

  void read_row(int row) {
    const FreshRow fresh = begin_row(row);
    const int count = static_cast<int>(pitch_) * source_->channels();
    if (fresh.fixed != nullptr) kernels_->tone_fixed(fresh.fixed, count, 1, true, fresh.roots);
  }

  /// Reads the row, or leaves its gamma to the caller.
  FreshRow begin_row(int row) {
    if (level_ == nullptr) {
      source_->read(top_ + row, descriptor_.gamma ? Tone::root : Tone::linear, pixel_row(row));
      return {};
    }
    level_->read_fixed(top_ + row, fresh_.data());
    return {fresh_.data(), pixel_row(row)};
  }

  void vote_slab() {
    const int rows = descriptor_.block_stride.height;
    for (int i = 0; i < rows; ++i) {
      const int row = slab_ * rows + i;
      const FreshRow fresh = begin_row(row + 2);
      kernels_->angles(
          {pixel_row(row - 1), pixel_row(row), pixel_row(row + 1), pitch_, source_->channels()},
          fresh, width_, descriptor_.bins, descriptor_.is_signed, magnitude_.data() + i * pitch_,
          position_.data() + i * pitch_);
    }
    SlabVotes votes{magnitude_.data(), position_.data(), pitch_, rows, planes_,
                    nullptr,           sums_ramps_,      {},     {}};
    float* unused = sums_.data() + pitch_ * weightings() * planes_;
    for (int group = 0; group < weightings(); group += 4) {
      votes.weights = down_.data() + std::ptrdiff_t{group} * rows;
      for (int i = 0; i < 4; ++i) {
        const int w = group + i;
        const int part = w / cells_.height;
        const bool used = w < weightings();
        votes.sums[i] = used ? sums_of(slab_ - part, w % cells_.height) : unused;
        votes.carried[i] = used && part > 0;
      }
      kernels_->vote_down(votes, width_);
    }
    ++slab_;
  }

  DalalTriggs descriptor_;
  RowSource* source_ = nullptr;
  /// Only for gamma.
  LevelRows* level_ = nullptr;
  const Kernels* kernels_ = nullptr;
  Size cells_;
  int slabs_ = 0;
  int planes_ = 0;
  bool sums_ramps_ = false;
  int columns_ = 0;
  int phases_ = 1;
  int width_ = 0;
  int top_ = 0;
  int slab_ = 0;
  std::ptrdiff_t pitch_ = 0;
  std::ptrdiff_t block_pitch_ = 0;
  Buffer<float> across_;
  Buffer<float> down_;
  Buffer<std::int16_t> fresh_;
  Buffer<float> pixels_;
  Buffer<float> magnitude_;
  Buffer<float> position_;
  Buffer<float> sums_;
  Buffer<float> pooled_;
  Buffer<float> blocks_;
};

}  // namespace

std::unique_ptr<Extractor> make_extractor(const DalalTriggs& /*kind*/) {
  return std::make_unique<BlockExtractor>();
}

}  // namespace hogscan
