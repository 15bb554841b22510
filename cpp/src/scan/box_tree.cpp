#include "scan/box_tree.hpp"

#include <cstring>

#include "runtime/dispatch.hpp"

namespace hogscan {

struct BoxTree::Claim {
  Box box;
  double area;
  double overlap;
  double iou;
  int owner;
  int* owners;
  const Kernels& kernels;

  /// If this is false for a node's summary, it is false for every box under the node.
  [[nodiscard]] bool covers(const Box& other, double other_area) const {
    const double shared = shared_area(box, other);
    return (overlap < 1 && shared > overlap * std::min(area, other_area)) ||
           (iou < 1 && shared * (1 + iou) > iou * (area + other_area));
  }
};

void BoxTree::Node::include(const Box& box, double area) {
  bounds = {std::min(bounds.x0, box.x0), std::min(bounds.y0, box.y0), std::max(bounds.x1, box.x1),
            std::max(bounds.y1, box.y1)};
  least_area = std::min(least_area, area);
}

BoxTree::Item BoxTree::Leaf::at(int i) const {
  return {{edges[i], edges[kLeafItems + i], edges[2 * kLeafItems + i], edges[3 * kLeafItems + i]},
          indices[i]};
}

void BoxTree::Leaf::set(int i, const Item& item) {
  edges[i] = item.box.x0;
  edges[kLeafItems + i] = item.box.y0;
  edges[2 * kLeafItems + i] = item.box.x1;
  edges[3 * kLeafItems + i] = item.box.y1;
  indices[i] = item.index;
}

void BoxTree::build(const std::vector<Candidate>& candidates, Team& team) {
  kernels_ = &active_kernels();
  items_.clear();
  for (const Candidate& c : candidates) items_.push_back({c.box, static_cast<int>(items_.size())});
  std::size_t leaves = 1;
  while (leaves * kLeafItems < items_.size()) leaves *= 2;
  leaves_.resize(leaves);
  nodes_.assign(2 * leaves, {});
  split(1, items_.data(), items_.data() + items_.size(), team);
}

float Box::* BoxTree::most_varied_edge(const Item* begin, const Item* end) {
  float Box::* best = &Box::x0;
  float widest = 0;
  for (const auto edge : {&Box::x0, &Box::y0, &Box::x1, &Box::y1}) {
    float lowest = HUGE_VALF;
    float highest = -HUGE_VALF;
    for (const Item* item = begin; item != end; ++item) {
      lowest = std::min(lowest, item->box.*edge);
      highest = std::max(highest, item->box.*edge);
    }
    if (highest - lowest > widest) best = edge;
    widest = std::max(widest, highest - lowest);
  }
  return best;
}

void BoxTree::split(std::size_t n, Item* begin, Item* end, Team& team) {
  if (n >= leaves_.size()) {
    Leaf& leaf = leaves_[n - leaves_.size()];
    leaf.count = 0;
    for (const Item* item = begin; item != end; ++item) {
      leaf.set(leaf.count++, *item);
      nodes_[n].include(item->box, area_of(item->box));
    }
    return;
  }
  team.checkpoint();
  const auto edge = most_varied_edge(begin, end);
  Item* middle = begin + (end - begin) / 2;
  std::nth_element(begin, middle, end,
                   [=](const Item& a, const Item& b) { return a.box.*edge < b.box.*edge; });
  split(2 * n, begin, middle, team);
  split(2 * n + 1, middle, end, team);
  summarise_children(n);
}

void BoxTree::summarise_children(std::size_t n) {
  nodes_[n] = nodes_[2 * n];
  nodes_[n].include(nodes_[2 * n + 1].bounds, nodes_[2 * n + 1].least_area);
}

void BoxTree::claim(const Box& box, double overlap, double iou, int owner,
                    std::vector<int>& owners) {
  claim_under(1, {box, area_of(box), overlap, iou, owner, owners.data(), *kernels_});
}

/// Whether the node's summary changed, as it does when a leaf is emptied.
bool BoxTree::claim_under(std::size_t n, const Claim& claim) {
  if (!claim.covers(nodes_[n].bounds, nodes_[n].least_area)) return false;
  if (n >= leaves_.size()) {
    Leaf& leaf = leaves_[n - leaves_.size()];
    claim_in(leaf, claim);
    if (leaf.count == 0) nodes_[n] = {};
    return leaf.count == 0;
  }
  const bool changed = claim_under(2 * n, claim);
  if (!claim_under(2 * n + 1, claim) && !changed) return false;
  summarise_children(n);
  return true;
}

/// A first pass in floats leaves few boxes for the exact test.
void BoxTree::claim_in(Leaf& leaf, const Claim& claim) {
  const auto loosened = [](double limit, double share) {
    return limit < 1 ? static_cast<float>(0.999 * share) : 2.0F;
  };
  const auto [x0, y0, x1, y1] = claim.box;
  const Overlap least{x0,
                      y0,
                      x1,
                      y1,
                      loosened(claim.overlap, claim.overlap),
                      loosened(claim.iou, claim.iou / (1 + claim.iou))};
  // NOLINTNEXTLINE(*-member-init): written before it is read.
  std::array<std::uint8_t, kLeafItems> are_near;
  claim.kernels.flag_overlaps({leaf.edges.data(), kLeafItems, 4}, leaf.count, least,
                              are_near.data());
  const std::uint8_t* flags = are_near.data();
  for (int i = 0; i < leaf.count;) {
    const void* next = std::memchr(flags + i, 1, leaf.count - i);
    if (next == nullptr) return;
    i = static_cast<int>(static_cast<const std::uint8_t*>(next) - flags);
    const Item item = leaf.at(i);
    if (!claim.covers(item.box, area_of(item.box))) {
      ++i;
      continue;
    }
    claim.owners[item.index] = claim.owner;
    leaf.set(i, leaf.at(--leaf.count));
    are_near[i] = are_near[leaf.count];
  }
}

}  // namespace hogscan
