#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/connect.h"
#include "transport/address.h"

namespace metasync::catalog {

/// A node in ZooKeeper, below which servers register.
struct ZooKeeperNode {
  std::vector<Address> quorum;
  std::string path;

  /// From "a:2181,b/root" and a node below that root. Throws ConfigError, which names `setting`.
  [[nodiscard]] static ZooKeeperNode parse(std::string_view quorum, std::string_view name,
                                           int default_port, std::string_view setting);

  /// "ZooKeeper at a:2181,b:2181": fit for messages.
  [[nodiscard]] std::string text() const;

  /// The data of each child, in random order, so that clients spread over the servers. Throws
  /// ConnectionError, whose cause follows `text()`, also if there is no child.
  [[nodiscard]] std::vector<std::string> read_children(const Endpoint& endpoint) const;
};

}  // namespace metasync::catalog
