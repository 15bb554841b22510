cmake_minimum_required(VERSION 3.21)
project(detect LANGUAGES CXX)

set(HOGSCAN_SOURCE "" CACHE PATH "Build hogscan from this folder instead of finding it")
if(HOGSCAN_SOURCE)
  add_subdirectory(${HOGSCAN_SOURCE} hogscan)
else()
  find_package(hogscan 0.1 REQUIRED)
endif()

add_executable(detect detect.cpp)
target_link_libraries(detect PRIVATE hogscan::hogscan)
target_compile_definitions(detect PRIVATE MODEL_DIR="${hogscan_MODEL_DIR}")
