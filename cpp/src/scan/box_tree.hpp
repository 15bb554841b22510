// A k-d tree over the four edges of boxes, so that suppression need not compare every pair.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hogscan/scan.hpp"
#include "kernels/kernels.hpp"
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
  void build(const std::vector<Candidate>& candidates, Team& team);

  /// Removes each box that shares with `box` more than `overlap` of the smaller one or `iou` of
  /// their union, and writes `owner` at its candidate's index in `owners`.
  void claim(const Box& box, double overlap, double iou, int owner, std::vector<int>& owners);

 private:
  /// A leaf is searched by vectors, so a large one is cheaper than more nodes.
  static constexpr int kLeafItems = 512;

  struct Item {
    Box box;
    int index;
  };

  /// Node n has the children 2n and 2n + 1. Its summary holds for the boxes that are left under it.
  struct Node {
    Box bounds{HUGE_VALF, HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    double least_area = HUGE_VAL;

    void include(const Box& box, double area);
  };

  struct Leaf {
    /// All x0, then all y0, x1 and y1.
    alignas(64) std::array<float, std::size_t{4} * kLeafItems> edges;
    std::array<int, kLeafItems> indices;
    int count;

    [[nodiscard]] Item at(int i) const;
    void set(int i, const Item& item);
  };

  struct Claim;

  static float Box::* most_varied_edge(const Item* begin, const Item* end);
  static void claim_in(Leaf& leaf, const Claim& claim);
  void split(std::size_t n, Item* begin, Item* end, Team& team);
  void summarise_children(std::size_t n);
  bool claim_under(std::size_t n, const Claim& claim);

  const Kernels* kernels_ = nullptr;
  std::vector<Item> items_;
  std::vector<Node> nodes_;
  /// Leaf i is node `leaves_.size() + i`.
  std::vector<Leaf> leaves_;
};

}  // namespace hogscan
