#pragma once

#include <cstddef>
#include <memory>

#include "metasync/catalog/model.h"

namespace metasync::cli {

/// A bar on stderr for a table's partition writes. It is drawn only on a terminal, and leaves
/// nothing behind.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(const catalog::TableName& name, std::size_t done, std::size_t total);

 private:
  struct Bar;
  std::unique_ptr<Bar> bar_;
};

}  // namespace metasync::cli
