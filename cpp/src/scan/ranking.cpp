#include "scan/ranking.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace hogscan {

namespace {

/// Fewer are sorted faster by comparing, and a copy of more would take much memory.
constexpr std::size_t kFewestForRadix = 48;
constexpr std::size_t kMostForRadix = 1 << 14;

/// Rises as the score falls.
std::uint32_t key_of(float score) {
  const float with_one_zero = score == 0 ? 0 : score;
  std::uint32_t bits = 0;
  std::memcpy(&bits, &with_one_zero, sizeof bits);
  return bits >> 31 != 0 ? bits : bits ^ 0x7FFFFFFFU;
}

}  // namespace

void Ranker::sort_entries_by_byte(int byte) {
  const auto digit_of = [=](const Entry& entry) { return entry.key >> (8 * byte) & 0xFFU; };
  std::array<std::uint32_t, 256> places{};
  for (const Entry& entry : entries_) ++places[digit_of(entry)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  spare_entries_.resize(entries_.size());
  for (const Entry& entry : entries_) spare_entries_[places[digit_of(entry)]++] = entry;
  entries_.swap(spare_entries_);
}

void Ranker::sort(std::vector<Candidate>& candidates) {
  if (candidates.size() < kFewestForRadix || candidates.size() > kMostForRadix) {
    std::sort(candidates.begin(), candidates.end(), kComesBefore);
    return;
  }
  unsorted_ = candidates;
  entries_.resize(candidates.size());
  for (std::uint32_t i = 0; i < entries_.size(); ++i) entries_[i] = {key_of(unsorted_[i].score), i};
  for (int byte = 0; byte < 4; ++byte) sort_entries_by_byte(byte);
  std::transform(entries_.begin(), entries_.end(), candidates.begin(),
                 [&](const Entry& entry) { return unsorted_[entry.index]; });

  const auto are_tied = [](const Candidate& a, const Candidate& b) { return a.score == b.score; };
  const auto end = candidates.end();
  for (auto tie = std::adjacent_find(candidates.begin(), end, are_tied); tie != end;) {
    const auto after =
        std::find_if(tie, end, [&](const Candidate& c) { return !are_tied(c, *tie); });
    std::sort(tie, after, kComesBefore);
    tie = std::adjacent_find(after, end, are_tied);
  }
}

}  // namespace hogscan
