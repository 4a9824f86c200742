#include "metasync/module.h"

#include <cstdlib>
#include <filesystem>
#include <format>

#include <dlfcn.h>

#include "metasync/errors.h"

namespace metasync {
namespace {

std::filesystem::path module_folder() {
  if (const char* folder = std::getenv("METASYNC_MODULE_PATH"); folder != nullptr) {
    return folder;
  }
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" /
         "metasync";
}

}  // namespace

void* module_symbol(std::string_view name, const char* symbol) {
  const std::filesystem::path file = module_folder() / std::format("{}.so", name);
  void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = module == nullptr ? nullptr : dlsym(module, symbol);
  if (address == nullptr) {
    throw Error(
        std::format("Cannot load the {} module: {}. Install metasync whole, or set "
                    "METASYNC_MODULE_PATH to the folder that holds {}.so.",
                    name, dlerror(), name));
  }
  return address;
}

}  // namespace metasync
