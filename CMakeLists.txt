cmake_minimum_required(VERSION 3.21)
project(hogscan VERSION 0.2.0 LANGUAGES CXX)

option(HOGSCAN_OPENMP "Use OpenMP where the compiler has it, and else standard threads" ON)
option(HOGSCAN_INSTALL "Install the library, its headers and the models" ${PROJECT_IS_TOP_LEVEL})
# A parent project, even one that is itself built into a wheel, gets only the library.
if(PROJECT_IS_TOP_LEVEL)
  option(HOGSCAN_PYTHON "Build the Python module, as pip does" OFF)
  option(HOGSCAN_TESTS "Build the C++ tests, for ctest" OFF)
  option(HOGSCAN_FUZZ "Build the model reader's fuzzer; needs Clang" OFF)
  option(HOGSCAN_WERROR "Treat warnings as errors" OFF)
  option(HOGSCAN_EMULATE_AVX512 "Run the AVX-512 kernels on AVX2 through SIMDe, for tests" OFF)
endif()

# MSVC lacks the vector extensions, and MinGW's GCC misaligns AVX values on the stack.
if(WIN32 AND (MSVC OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang))
  message(FATAL_ERROR "On Windows, build hogscan with Clang: set CXX=clang++ and CMAKE_GENERATOR=Ninja")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

function(hogscan_configure target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF)
  # A parent project's -ffast-math would remove the checks for NaN.
  target_compile_options(${target} PRIVATE -fno-fast-math)
  # Only explicit multiply-adds are fused, so that every target breaks ties alike.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -ffp-contract=off
                         $<$<BOOL:${HOGSCAN_WERROR}>:-Werror>)
  # Position-independent code would otherwise never inline a function that other files can see.
  target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  # A parent project with no build type would otherwise get unoptimised kernels.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
  target_include_directories(${target} PRIVATE cpp/include cpp/src)
endfunction()

add_library(hogscan)
foreach(stage runtime image features model scan)
  file(GLOB sources CONFIGURE_DEPENDS cpp/src/${stage}/*.cpp)
  target_sources(hogscan PRIVATE ${sources})
endforeach()
add_library(hogscan::hogscan ALIAS hogscan)
hogscan_configure(hogscan)
target_include_directories(hogscan PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
set_target_properties(hogscan PROPERTIES VERSION ${PROJECT_VERSION} WINDOWS_EXPORT_ALL_SYMBOLS ON
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Cached, because FetchContent adds this folder from inside a function.
set(hogscan_MODEL_DIR ${PROJECT_SOURCE_DIR}/python/hogscan/models CACHE INTERNAL "Built-in models")
target_compile_definitions(hogscan PRIVATE HOGSCAN_VERSION="${PROJECT_VERSION}")

# Compiles a file of cpp/src/kernels into the namespace `name`, on the primitives of `simd`.
function(hogscan_kernels file name simd)
  set(target hogscan_${name})
  add_library(${target} OBJECT cpp/src/kernels/${file})
  hogscan_configure(${target})
  target_compile_definitions(${target} PRIVATE HOGSCAN_TARGET=${name} HOGSCAN_TARGET_${simd})
  # Jamming two passes of a kernel into one would spill its registers.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam> ${ARGN})
  target_sources(hogscan PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

hogscan_kernels(target.cpp portable PORTABLE)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ cstddef HOGSCAN_X86_64)
if(HOGSCAN_X86_64)
  hogscan_kernels(target.cpp avx2 AVX2 -mavx2 -mfma)
  if(HOGSCAN_EMULATE_AVX512)
    set(avx512 -mavx2 -mfma -Wno-psabi -include ${PROJECT_SOURCE_DIR}/cpp/tests/emulate_avx512.hpp)
    set(vnni "")
    target_compile_definitions(hogscan PRIVATE HOGSCAN_EMULATE_AVX512)
  else()
    # GCC 12 warns about its own AVX-512 headers.
    set(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma
        $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized> -Wno-uninitialized)
    set(vnni -mavx512vnni)
  endif()
  hogscan_kernels(target.cpp avx512 AVX512 ${avx512})
  hogscan_kernels(dots.cpp dots AVX512 ${avx512} ${vnni})
else()
  hogscan_kernels(dots.cpp dots PORTABLE -march=armv8.2-a+dotprod)
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
target_link_libraries(hogscan PRIVATE Threads::Threads)
# The code around OpenMP needs POSIX.
if(HOGSCAN_OPENMP AND NOT WIN32)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(hogscan PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()

if(HOGSCAN_PYTHON OR (SKBUILD AND PROJECT_IS_TOP_LEVEL))
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${sources})
  hogscan_configure(_core)
  # pybind11's headers would take most of a build's time if each file compiled them anew.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
  target_link_libraries(_core PRIVATE hogscan)
  if(MINGW)
    target_link_options(_core PRIVATE -static)  # Python brings none of MinGW's DLLs.
  endif()
  install(TARGETS _core DESTINATION hogscan)
elseif(HOGSCAN_INSTALL)
  include(cmake/install.cmake)
endif()

if(HOGSCAN_TESTS)
  enable_testing()
  add_executable(hogscan_tests cpp/tests/main.cpp cpp/tests/reference.cpp
                 cpp/tests/test_descriptors.cpp cpp/tests/test_scans.cpp cpp/tests/test_threads.cpp
                 cpp/tests/test_bounds.cpp cpp/tests/test_safety.cpp cpp/tests/test_suppression.cpp
                 cpp/tests/test_verifier.cpp)
  hogscan_configure(hogscan_tests)
  target_link_libraries(hogscan_tests PRIVATE hogscan)
  # So that a test can make allocations fail.
  target_link_options(hogscan_tests PRIVATE LINKER:--wrap=calloc,--wrap=_Znwm -pthread)
  foreach(suite descriptors scans threads bounds safety suppression verifier)
    add_test(NAME ${suite} COMMAND hogscan_tests ${suite})
  endforeach()
  if(HOGSCAN_X86_64 AND HOGSCAN_EMULATE_AVX512)
    # Forcing it makes the tests fail if the target is missing; they still visit every other one.
    set_tests_properties(descriptors scans bounds verifier
                         PROPERTIES ENVIRONMENT HOGSCAN_SIMD=avx512)
  endif()
endif()

if(HOGSCAN_FUZZ)
  add_executable(hogscan_fuzz cpp/fuzz/model_reader.cpp)
  add_executable(hogscan_fuzz_seeds cpp/fuzz/write_seeds.cpp)
  foreach(target hogscan_fuzz hogscan_fuzz_seeds)
    hogscan_configure(${target})
    target_link_libraries(${target} PRIVATE hogscan)
  endforeach()
  target_link_options(hogscan_fuzz PRIVATE -fsanitize=fuzzer)
endif()
