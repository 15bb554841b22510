#include "scan/verifying.hpp"

#include <cmath>
#include <complex>

#include "hogscan/limits.hpp"
#include "runtime/check.hpp"
#include "runtime/dispatch.hpp"
#include "scan/batches.hpp"

namespace hogscan {

namespace {

/// Log-odds below this are not worth suppressing or reporting.
constexpr float kHopeless = -6;
/// Boxes this far short of a later look still vote.
constexpr float kVotingMargin = 2;
/// No network is trained on larger corrections, and these keep every box finite.
constexpr float kLargestCorrection = 1;

constexpr float kRadiansPerDegree = 0.0174532925F;

/// The shift is along the patch's own axes.
Box corrected(const PatchPlace& place, const float* outputs) {
  const auto output = [&](int i) {
    return std::clamp(outputs[i], -kLargestCorrection, kLargestCorrection);
  };
  const Box& box = place.box;
  const float width = box.x1 - box.x0;
  const float height = box.y1 - box.y0;
  const float across = place.mirrored ? -output(0) : output(0);
  const auto shift =
      std::complex(across * width, output(1) * height) * std::polar(1.0F, place.angle);
  const float x = (box.x0 + box.x1) / 2 + shift.real();
  const float y = (box.y0 + box.y1) / 2 + shift.imag();
  const float half_width = std::max(width * std::exp(output(2)), 1.0F) / 2;
  const float half_height = std::max(height * std::exp(output(3)), 1.0F) / 2;
  return {x - half_width, y - half_height, x + half_width, y + half_height};
}

/// In degrees: the mean of the likeliest bin and its two neighbours.
float turn_of(const float* odds, int bins) {
  const auto best = static_cast<int>(std::max_element(odds, odds + bins) - odds);
  const float before = std::exp(odds[(best + bins - 1) % bins] - odds[best]);
  const float after = std::exp(odds[(best + 1) % bins] - odds[best]);
  return (static_cast<float>(best) + (after - before) / (before + 1 + after)) * 360 /
         static_cast<float>(bins);
}

/// Runs the look's network over up to kPatchesAtOnce candidates, and updates them.
void look_at(const Job& job, const Verifier& verifier, const Look& look, Candidate* first,
             int count, int worker) {
  WorkerMemory& own = *job.memory.workers[worker];
  const PreparedNetwork& network = job.prepared.networks[look.network];
  const auto place_of = [&](const Candidate& c) {
    return PatchPlace{c.box, verifier.turn_bins > 0 ? -c.angle * kRadiansPerDegree : 0,
                      look.mirrored};
  };
  std::uint8_t* patches = network.patches_in(own.network);
  for (int i = 0; i < count; ++i) {
    own.patches.cut(job.memory.octaves, verifier.networks[look.network].patch, place_of(first[i]),
                    job.kernels, patches + i * network.patch_bytes());
  }
  const float* outputs = job.options.exact ? network.run_in_floats(count, own.network, job.kernels)
                                           : network.run_in_bytes(count, own.network, job.kernels);
  for (int i = 0; i < count; ++i, outputs += network.output_pitch()) {
    const float* odds = outputs + kBoxOutputs;
    const float* best = std::max_element(odds, odds + job.model.labels.size());
    Candidate& candidate = first[i];
    candidate.box = corrected(place_of(candidate), outputs);
    candidate.score = look.memory * candidate.score + (1 - look.memory) * *best;
    candidate.class_index = static_cast<int>(best - odds);
    if (verifier.turn_bins > 0) {
      const float turn = turn_of(odds + job.model.labels.size(), verifier.turn_bins);
      candidate.angle = std::remainder(candidate.angle + (look.mirrored ? -turn : turn), 360.0F);
    }
  }
}

/// One worker's share of a look at the job's candidates.
void look_at_batches(Job& job, const Verifier& verifier, const Look& look, Batches& batches,
                     int worker) {
  batches.work_off(job.team, worker, [&](int first, int count) {
    look_at(job, verifier, look, &job.memory.candidates[first], count, worker);
  });
}

void check_operations(const Job& job, const Look& look, int count) {
  check(count * job.prepared.networks[look.network].operations() <= limits::kOperations,
        "verifying ", count, " windows would take over ", limits::kOperations / 1e12,
        " trillion operations; raise min_size, scale_step or stride, or give a region");
}

/// The first boxes stay on the scan's grid, where the network has learned to expect them. So a kept
/// box is final at once, and other threads look at it while one still suppresses. All boxes reach
/// this look's `from_score`, which was the scan's threshold.
void take_first_look(Job& job, const Verifier& verifier, const Look& look) {
  std::vector<Candidate>& found = job.memory.candidates;
  Batches batches(kPatchesAtOnce);
  const auto suppress = [&](int worker) {
    int kept = 0;  // Kept boxes are moved to the front of `found`.
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!job.memory.suppressor.keeps(i, found[i].box, {1, look.merge_iou})) continue;
      found[kept++] = found[i];
      if (kept % kPatchesAtOnce != 0) continue;
      batches.offer(kept);
      job.team.checkpoint(worker);
    }
    check_operations(job, look, kept);
    batches.offer_last(kept);
  };
  job.memory.suppressor.start(found, job.team);
  const int tasks = std::min(job.team.size(), 1 + static_cast<int>(found.size()));
  // They are handed out in order, so the first is under way before any waits for it.
  job.team.run(tasks, [&](int task, int worker) {
    if (task == 0) suppress(worker);
    look_at_batches(job, verifier, look, batches, worker);
  });
  found.resize(batches.offered());
}

void take_later_look(Job& job, const Verifier& verifier, const Look& look) {
  std::vector<Candidate>& found = job.memory.candidates;
  job.memory.suppressor.suppress(found, merging(verifier, look.merge_iou), job.team);
  const auto is_strong = [&](const Candidate& c) { return c.score >= look.from_score; };
  const auto count =
      static_cast<int>(std::partition_point(found.begin(), found.end(), is_strong) - found.begin());
  check_operations(job, look, count);
  Batches batches(kPatchesAtOnce);
  batches.offer_last(count);
  job.team.run(std::min(job.team.size(), count), [&](int /*task*/, int worker) {
    look_at_batches(job, verifier, look, batches, worker);
  });
}

}  // namespace

SuppressionRule merging(const Verifier& verifier, double iou) {
  return {1, iou, kWeightPerLogOdds, true, verifier.support};
}

void verify(Job& job, const Verifier& verifier, double threshold) {
  std::vector<Candidate>& found = job.memory.candidates;
  const Size image = job.pixels.size();
  float lowest = std::min(kHopeless, static_cast<float>(threshold));
  for (auto later = verifier.looks.begin() + 1; later != verifier.looks.end(); ++later)
    lowest = std::min(lowest, later->from_score - kVotingMargin);
  const auto is_lost = [&](const Candidate& c) {
    return c.score < lowest || is_outside(c.box, image);
  };
  if (verifier.turn_bins > 0) {
    for (Candidate& candidate : found) candidate.angle = 0;
  }
  for (const Look& look : verifier.looks) {
    const auto take = &look == &verifier.looks.front() ? take_first_look : take_later_look;
    take(job, verifier, look);
    found.erase(std::remove_if(found.begin(), found.end(), is_lost), found.end());
    job.memory.ranker.sort(found);
  }
  const float of_image = job.is_grey ? static_cast<float>(job.settings.grey_odds) : 0;
  for (Candidate& c : found) {
    // Rounded, since its last bits differ between instruction sets.
    const float linear_score = std::round(c.linear_score * 64) / 64;
    c.score += verifier.linear_weight * linear_score + of_image;
  }
  job.memory.ranker.sort(found);
}

Box turned_box(const Box& upright, float degrees) {
  const float cos = std::abs(std::cos(degrees * kRadiansPerDegree));
  const float sin = std::abs(std::sin(degrees * kRadiansPerDegree));
  const float width = upright.x1 - upright.x0;
  const float height = upright.y1 - upright.y0;
  const auto reach = [](float a, float b) { return (a + b + std::hypot(a, b)) / 4; };
  const float across = reach(width * cos, height * sin);
  const float down = reach(width * sin, height * cos);
  const float x = (upright.x0 + upright.x1) / 2;
  const float y = (upright.y0 + upright.y1) / 2;
  return {x - across, y - down, x + across, y + down};
}

void cut_patches(const ImageView& image, const PatchShape& shape,
                 const std::vector<PatchPlace>& places, std::uint8_t* out) {
  const FloatScope scope;
  validate(shape);
  const Kernels& kernels = active_kernels();
  const Pixels pixels(image, false, kernels);
  check(image.width > 0 && image.height > 0, "the image has no pixels");
  const std::function<bool()> never;
  Team team(1, never);
  const Lease lease(Workspace::of_this_thread(), team.size());
  Octaves& octaves = lease.memory().octaves;
  octaves.build(pixels, false, Octaves::for_scale(std::max(image.width, image.height) / 4.0), team,
                kernels, nullptr);
  WorkerMemory& own = *lease.memory().workers[0];
  const std::ptrdiff_t bytes =
      std::ptrdiff_t{kPatchChannels} * shape.size.width * shape.size.height;
  std::uint8_t* patch = own.network.bytes[0].reserve(bytes);
  for (const PatchPlace& place : places) {
    const Box& box = place.box;
    for (const float value : {box.x0, box.y0, box.x1, box.y1, place.angle})
      check_range("a patch's place", value, -1e7, 1e7);
    check(box.x1 > box.x0 && box.y1 > box.y0, "a patch's box is empty");
    own.patches.cut(octaves, shape, place, kernels, patch);
    out = std::copy_n(patch, bytes, out);
  }
}

}  // namespace hogscan
