// A k-d tree over the four edges of boxes, so that suppression need not compare every pair.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hogscan/scan.hpp"
#include "runtime/team.hpp"

namespace hogscan {

inline double area_of(const Box& box) {
  return (double{box.x1} - box.x0) * (double{box.y1} - box.y0);
}

inline double shared_area(const Box& a, const Box& b) {
  const double width = double{std::min(a.x1, b.x1)} - std::max(a.x0, b.x0);
  const double height = double{std::min(a.y1, b.y1)} - std::max(a.y0, b.y0);
  return std::max(width, 0.0) * std::max(height, 0.0);
}

inline bool is_outside(const Box& box, Size image) {
  return box.x1 <= 0 || box.y1 <= 0 || box.x0 >= static_cast<float>(image.width) ||
         box.y0 >= static_cast<float>(image.height);
}

class BoxTree {
 public:
  void build(const std::vector<Candidate>& candidates, Team& team) {
    items_.clear();
    for (const Candidate& c : candidates)
      items_.push_back({c.box, static_cast<int>(items_.size())});
    first_leaf_ = 1;
    while (first_leaf_ * kLeafItems < items_.size()) first_leaf_ *= 2;
    nodes_.resize(2 * first_leaf_);
    split(1, items_.data(), items_.data() + items_.size(), team);
  }

  /// Removes each box that shares with `box` more than `overlap` of the smaller one or `iou` of
  /// their union, and writes `owner` at its candidate's index in `owners`.
  void claim(const Box& box, double overlap, double iou, int owner, std::vector<int>& owners) {
    claim_under(1, {box, area_of(box), overlap, iou, owner, owners.data()});
  }

 private:
  static constexpr std::size_t kLeafItems = 16;

  struct Item {
    Box box;
    int index;
  };

  /// Node n has the children 2n and 2n + 1. Its summary is of the boxes that are left under it.
  struct Node {
    Box bounds{HUGE_VALF, HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    double least_area = HUGE_VAL;
    Item* begin = nullptr;
    Item* end = nullptr;

    void include(const Box& box, double area) {
      bounds = {std::min(bounds.x0, box.x0), std::min(bounds.y0, box.y0),
                std::max(bounds.x1, box.x1), std::max(bounds.y1, box.y1)};
      least_area = std::min(least_area, area);
    }
  };

  struct Claim {
    Box box;
    double area;
    double overlap;
    double iou;
    int owner;
    int* owners;

    /// If this is false for a node's summary, it is false for every box under the node.
    [[nodiscard]] bool covers(const Box& other, double other_area) const {
      if (other.x0 >= box.x1 || other.x1 <= box.x0 || other.y0 >= box.y1 || other.y1 <= box.y0)
        return false;
      const double shared = shared_area(box, other);
      return (overlap < 1 && shared > overlap * std::min(area, other_area)) ||
             (iou < 1 && shared * (1 + iou) > iou * (area + other_area));
    }
  };

  static float Box::* most_varied_edge(const Item* begin, const Item* end) {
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

  void split(std::size_t n, Item* begin, Item* end, Team& team) {
    if (n < first_leaf_) {
      team.checkpoint();
      const auto edge = most_varied_edge(begin, end);
      Item* middle = begin + (end - begin) / 2;
      std::nth_element(begin, middle, end,
                       [=](const Item& a, const Item& b) { return a.box.*edge < b.box.*edge; });
      split(2 * n, begin, middle, team);
      split(2 * n + 1, middle, end, team);
    }
    summarise(n, begin, end);
  }

  void summarise(std::size_t n, Item* begin, Item* end) {
    Node node;
    node.begin = begin;
    node.end = end;
    if (n < first_leaf_) {
      for (const std::size_t child : {2 * n, 2 * n + 1})
        node.include(nodes_[child].bounds, nodes_[child].least_area);
    } else {
      for (const Item* item = begin; item != end; ++item)
        node.include(item->box, area_of(item->box));
    }
    nodes_[n] = node;
  }

  /// Whether it removed any.
  bool claim_under(std::size_t n, const Claim& claim) {
    const Node& node = nodes_[n];
    if (!claim.covers(node.bounds, node.least_area)) return false;
    Item* end = node.end;
    if (n < first_leaf_) {
      const bool changed = claim_under(2 * n, claim);
      if (!claim_under(2 * n + 1, claim) && !changed) return false;
    } else {
      end = std::partition(node.begin, end, [&](const Item& item) {
        return !claim.covers(item.box, area_of(item.box));
      });
      if (end == node.end) return false;
      for (const Item* item = end; item != node.end; ++item)
        claim.owners[item->index] = claim.owner;
    }
    summarise(n, node.begin, end);
    return true;
  }

  std::vector<Item> items_;
  std::vector<Node> nodes_;
  std::size_t first_leaf_ = 1;
};

}  // namespace hogscan
