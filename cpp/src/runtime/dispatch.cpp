#include "runtime/dispatch.hpp"

#include <atomic>
#include <cstdlib>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

#include "hogscan/runtime.hpp"
#include "runtime/check.hpp"

namespace hogscan {

namespace portable {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
namespace avx512 {
extern const Kernels kKernels;
}
namespace dots {
Kernels with_dot_products(Kernels table);
}

namespace {

/// For the widest target, which the caller knows to be runnable.
bool has_dot_products() {
#if defined(HOGSCAN_EMULATE_AVX512) || defined(__ARM_FEATURE_DOTPROD)
  return true;
#elif defined(__x86_64__)
  return __builtin_cpu_supports("avx512vnni");
#elif defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

const Kernels* widest(const Kernels& plain) {
  static const Kernels table = has_dot_products() ? dots::with_dot_products(plain) : plain;
  return &table;
}

std::vector<const Kernels*> runnable_kernels() {
#ifdef __x86_64__
  std::vector<const Kernels*> tables{&portable::kKernels};
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return tables;
  tables.push_back(&avx2::kKernels);
#ifndef HOGSCAN_EMULATE_AVX512
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl")) {
    return tables;
  }
#endif
  tables.push_back(widest(avx512::kKernels));
  return tables;
#else
  return {widest(portable::kKernels)};
#endif
}

const Kernels* kernels_named(const std::string& name, const char* asked_by) {
  std::string names;
  for (const Kernels* table : runnable_kernels()) {
    if (name == table->name) return table;
    names += std::string(names.empty() ? "" : ", ") + table->name;
  }
  fail(asked_by, " is '", name, "', but this CPU runs only: ", names);
}

std::atomic<const Kernels*>& chosen() {
  static std::atomic<const Kernels*> table{nullptr};
  return table;
}

}  // namespace

const Kernels& active_kernels() {
  if (chosen() == nullptr) {
    const char* forced = std::getenv("HOGSCAN_SIMD");
    chosen() = forced != nullptr && *forced != 0 ? kernels_named(forced, "HOGSCAN_SIMD")
                                                 : runnable_kernels().back();
  }
  return *chosen();
}

std::string version() { return HOGSCAN_VERSION; }

std::vector<std::string> available_targets() {
  std::vector<std::string> names;
  for (const Kernels* table : runnable_kernels()) names.emplace_back(table->name);
  return names;
}

std::string active_target() { return active_kernels().name; }

void set_target(const std::string& name) { chosen() = kernels_named(name, "the target"); }

}  // namespace hogscan
