#pragma once

#include <string>
#include <vector>

#include "metasync/lake/stores.h"

namespace metasync::lake {

/// The URLs of the web servers of the name nodes that `authority` stands for, by hdfs-site.xml.
/// Empty if the file is about another cluster, or gives no address. Throws ConfigError.
[[nodiscard]] std::vector<std::string> web_addresses(const std::string& authority,
                                                     const HadoopProperties& hadoop);

/// The same for a webhdfs or swebhdfs location, whose authority is a name service or a web server.
[[nodiscard]] std::vector<std::string> web_addresses(const std::string& authority,
                                                     const HadoopProperties& hadoop, bool tls);

}  // namespace metasync::lake
