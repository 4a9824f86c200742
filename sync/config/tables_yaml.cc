#include <yaml-cpp/emitter.h>

#include "metasync/config/config.h"

namespace metasync::config {

std::string tables_yaml(std::span<const Job> jobs) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap;
  if (!jobs.empty() && !jobs.front().endpoint->metastore_uris.empty()) {
    yaml << "catalog" << YAML::BeginMap << "uris" << YAML::BeginSeq;
    for (const std::string& uri : jobs.front().endpoint->metastore_uris) {
      yaml << uri;
    }
    yaml << YAML::EndSeq << YAML::EndMap;
  }
  yaml << "tables" << YAML::BeginSeq;
  for (const Job& job : jobs) {
    yaml << YAML::BeginMap << "base_path" << job.table.base_path;
    yaml << "database" << job.table.database << "table" << job.table.table << YAML::EndMap;
  }
  yaml << YAML::EndSeq << YAML::EndMap;
  return std::string(yaml.c_str()) + "\n";
}

}  // namespace metasync::config
