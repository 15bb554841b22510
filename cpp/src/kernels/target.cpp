// Compiled once per instruction set, into the namespace HOGSCAN_TARGET. Kernels use no
// standard-library templates: the linker could hand an AVX copy of one to a CPU without AVX.
#include "kernels/boxes.hpp"
#include "kernels/dalal_triggs.hpp"
#include "kernels/felzenszwalb.hpp"
#include "kernels/learning.hpp"
#include "kernels/network.hpp"
#include "kernels/patch.hpp"
#include "kernels/pixels.hpp"
#include "kernels/resample.hpp"
#include "kernels/score.hpp"
#include "kernels/taps.hpp"

namespace hogscan::HOGSCAN_TARGET {

extern const Kernels kKernels;
const Kernels kKernels = {
    kBytes == 64 ? "avx512" : (kBytes == 32 ? "avx2" : "portable"),
    kShorts,
    split_pixels,
    widen_bytes,
    halve,
    area_taps,
    opencv_taps,
    pack_taps,
    resample_across,
    blend_down,
    blend_rows,
    blend_down_rounded,
    tone_fixed,
    tone_floats,
    angles,
    vote_down,
    pool_across,
    pool_usual_blocks,
    bins_from_ramps,
    normalise_blocks,
    directions,
    directions_fixed,
    vote_cells,
    cell_energy,
    block_factors,
    normalise_cells,
    add_floats,
    add_fixed,
    quantise,
    reject_windows,
    sift_windows,
    score_windows,
    flag_overlaps,
    read_turned,
    standardise_patch,
    byte_layer,
    float_product,
    normalise_batch,
    normalise_batch_backward,
};

}  // namespace hogscan::HOGSCAN_TARGET
