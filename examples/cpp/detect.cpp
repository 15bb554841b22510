// detect person|face|MODEL PICTURE [THRESHOLD]
// Prints x0 y0 x1 y1 score for each object in a binary PPM or PGM file, and its class if the model
// has several.
#include <cstdio>
#include <fstream>
#include <hogscan/hogscan.hpp>
#include <iterator>
#include <sstream>
#include <string>

int main(int argc, char** argv) try {
  hogscan::Options options;
  if (argc < 3 || argc > 4 ||
      (argc == 4 && !(std::istringstream(argv[3]) >> options.threshold.emplace()))) {
    throw hogscan::Error("usage: detect person|face|MODEL PICTURE.ppm [THRESHOLD]");
  }
  std::string model = argv[1];
  const std::string built_in = MODEL_DIR "/" + model + ".hogscan";
  if (std::ifstream(built_in)) model = built_in;
  const auto detector = hogscan::Detector::load(model);

  // A real program would take its pixels from a camera or an image library.
  std::ifstream file(argv[2], std::ios::binary);
  if (!file) throw hogscan::Error(std::string(argv[2]) + ": cannot be opened");
  std::string kind;
  int width = 0;
  int height = 0;
  int white = 0;
  (file >> kind >> width >> height >> white).ignore();
  const std::string pixels(std::istreambuf_iterator<char>(file), {});
  const int channels = kind == "P6" ? 3 : 1;
  if ((kind != "P5" && kind != "P6") || white != 255 ||
      static_cast<double>(pixels.size()) < 1.0 * width * height * channels) {
    throw hogscan::Error(std::string(argv[2]) + ": not a whole 8-bit PPM or PGM without comments");
  }

  for (const hogscan::Detection& found :
       detector.detect({pixels.data(), width, height, channels}, options)) {
    const hogscan::Box& box = found.box;
    const auto& labels = detector.model().labels;
    const std::string name = labels.size() > 1 ? " " + labels[found.class_index] : "";
    std::printf("%.2f %.2f %.2f %.2f %.3f%s\n", box.x0, box.y0, box.x1, box.y1, found.score,
                name.c_str());
  }
} catch (const hogscan::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
