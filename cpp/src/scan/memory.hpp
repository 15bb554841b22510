// What a Workspace holds.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "features/extractor.hpp"
#include "hogscan/workspace.hpp"
#include "image/patches.hpp"
#include "scan/network.hpp"
#include "scan/priors.hpp"
#include "scan/ranking.hpp"
#include "scan/scorer.hpp"
#include "scan/suppression.hpp"
#include "scan/tiles.hpp"

namespace hogscan {

/// One worker's part, in the order of the stages.
struct WorkerMemory {
  LevelRows level_rows;
  Extractors extractors;
  FeatureRing ring;
  /// For each template and phase.
  std::vector<RowPriors> priors;
  ScoreScratch scores;
  std::vector<Candidate> uncollected;
  PatchCutter patches;
  NetworkScratch network;
};

/// The rows on both sides of the border between two tiles. The later to finish scores them.
struct Seam {
  FeatureRing ring;
  std::atomic<int> unfinished_tiles{0};
};

struct ScanMemory {
  Pyramid pyramid;
  Tiler tiler;
  Octaves octaves;
  std::vector<std::unique_ptr<WorkerMemory>> workers;
  std::deque<Seam> seams;
  std::vector<Candidate> candidates;
  std::vector<double> thresholds;
  Ranker ranker;
  Suppressor suppressor;
};

/// Takes a workspace's memory for the length of one call. A call that starts meanwhile, as from a
/// signal handler that `should_stop` runs, finds the workspace empty and gets memory of its own.
class Lease {
 public:
  Lease(Workspace& workspace, int workers);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  Lease(Lease&&) = delete;
  Lease& operator=(Lease&&) = delete;

  [[nodiscard]] ScanMemory& memory() const { return *memory_; }

 private:
  Workspace* workspace_;
  std::unique_ptr<ScanMemory> memory_;
};

}  // namespace hogscan
