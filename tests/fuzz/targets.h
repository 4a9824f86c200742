#pragma once

#include <array>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace metasync::fuzz {

/// Some of our parsers, fed one input. Refusing it with an Error is fine; any other exception,
/// and any finding of a sanitizer, is a fault.
struct Target {
  std::string_view name;
  /// Returns whether the input was accepted.
  bool (*run)(std::string_view input) = nullptr;
  std::vector<std::string> (*seeds)() = nullptr;
};

/// JSON and Avro instant files, and the Avro schemas in them.
extern const Target kInstantFile;
/// A Hudi log file of the archived timeline.
extern const Target kArchiveLog;
/// An HFile or a log file of Hudi's metadata table.
extern const Target kMetadataFile;
/// Any file of a Delta log, and its name.
extern const Target kDeltaLog;
/// hoodie.properties with its create schema, and the names and markers in a table's folder.
extern const Target kTableFolder;
/// What we read back from a catalog: types, partition names, locations, Spark's schema, our state.
extern const Target kCatalogText;
/// YAML, Java properties and hive-site.xml, with the schedules, patterns and templates in them.
extern const Target kConfigFile;
/// Servers' URLs, Java's key stores, HiveServer2's replies, the notification log's messages, and
/// the Thrift structs that we keep whole.
extern const Target kServerText;

inline constexpr std::array kTargets{&kInstantFile, &kArchiveLog,  &kMetadataFile, &kDeltaLog,
                                     &kTableFolder, &kCatalogText, &kConfigFile,   &kServerText};

/// For a property that must hold of every input.
inline void require(bool condition, std::source_location place = std::source_location::current()) {
  if (!condition) {
    throw std::logic_error(std::string(place.file_name()) + ":" + std::to_string(place.line()));
  }
}

}  // namespace metasync::fuzz
