#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/remote/client.h"

namespace metasync::lake {

/// `servers` are the URLs of the name nodes of one name service, or of HttpFS.
[[nodiscard]] std::unique_ptr<Client> connect_webhdfs(const ClientOptions& client_options,
                                                      std::vector<std::string> servers);

}  // namespace metasync::lake
