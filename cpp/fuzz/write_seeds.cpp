// `hogscan_fuzz_seeds FOLDER` writes the files that the fuzzer starts from.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "../tests/models.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) throw hogscan::Error("usage: hogscan_fuzz_seeds FOLDER");
  const std::filesystem::path folder(argv[1]);
  std::filesystem::create_directories(folder);
  int number = 0;
  for (hogscan::Model model : hogscan::tests::tiny_models()) {
    if (number % 2 == 0) model.unknown_sections.push_back({"NEXT", "from a later release"});
    std::ofstream file(folder / ("seed" + std::to_string(++number)), std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << hogscan::serialise(model) << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
