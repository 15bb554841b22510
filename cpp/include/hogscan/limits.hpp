#pragma once

#include <cstddef>

/// Input past any of these is refused with an Error as soon as that is known, mostly before any
/// work.
namespace hogscan::limits {

constexpr int kImageSide = 1'000'000;
/// In an image, and in its largest pyramid level after enlargement, which is never stored whole.
constexpr double kPixels = 500e6;
constexpr double kLevelPixels = 4e9;
constexpr int kLevels = 1000;
/// Over all levels and shifted grids of one scan.
constexpr double kScannedPixels = 20e9;
/// The multiply-adds of one scan, estimated as if no window were rejected early.
constexpr double kOperations = 10e12;
/// Windows at or above the threshold in one scan.
constexpr std::size_t kCandidates = 2'000'000;
/// For windows, strides and padding.
constexpr int kWindowSide = 2048;
constexpr int kCellSide = 64;
constexpr int kBlockValues = 2048;
constexpr int kTemplates = 256;
constexpr int kClasses = 1000;
/// Networks in a verifier, its looks, and layers in a network.
constexpr int kNetworks = 8;
constexpr int kLooks = 8;
constexpr int kTurnBins = 360;
constexpr int kLayers = 16;
constexpr int kPatchSide = 128;
/// Outputs of a layer at one place.
constexpr int kLayerChannels = 1024;
/// The multiply-adds of one network on one patch.
constexpr double kNetworkOperations = 200e6;
constexpr std::size_t kModelBytes = std::size_t{64} << 20;
/// More threads than this are not started, whatever is asked for.
constexpr int kThreads = 256;

}  // namespace hogscan::limits
