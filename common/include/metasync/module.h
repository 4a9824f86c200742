#pragma once

#include <string_view>

/// Marks the function that a module offers.
#define METASYNC_MODULE_ENTRY extern "C" __attribute__((visibility("default")))

namespace metasync {

/// The address of `symbol` in the module `<name>.so`, which is loaded on first use and stays.
/// Modules hold the code with heavy dependencies, so a run that doesn't need them starts fast.
/// They are in $METASYNC_MODULE_PATH, else in ../lib/metasync from the program. Throws Error.
[[nodiscard]] void* module_symbol(std::string_view name, const char* symbol);

template <typename Function>
[[nodiscard]] Function& module_function(std::string_view name, const char* symbol) {
  return *reinterpret_cast<Function*>(module_symbol(name, symbol));
}

}  // namespace metasync
