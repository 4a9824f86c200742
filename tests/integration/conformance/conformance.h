#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/catalog/operations.h"

namespace metasync::catalog {

void PrintTo(const Column& column, std::ostream* out);
void PrintTo(const Partition& partition, std::ostream* out);

}  // namespace metasync::catalog

namespace metasync::test {

struct BackEnd {
  using Catalog = std::unique_ptr<catalog::MetaSyncOperations>;

  std::string name;
  /// Gets a new, empty folder. Returns null if the server is not there, which skips the test or,
  /// with $CI set, fails it.
  std::function<Catalog(const std::filesystem::path& scratch)> open;
  /// What it can't do, beyond its Capabilities. Each name changes what a test expects:
  ///
  ///   "conditional writes"    AlterOptions::unless_changed is passed over
  ///   "type checks"           an incompatible column type is accepted, in any format
  ///   "lift type checks"      one is refused in Parquet too
  ///   "grants"                it has none, and adding one is refused
  ///   "database parameters"   it has none, and setting one is refused
  ///   "owners"                the server chooses a new table's owner
  ///   "managed tables"        creating one, or dropping from one, is refused
  ///   "drop by a boolean"     dropping a partition whose only key is a boolean is refused
  ///   "unset SerDe"           removing a SerDe parameter is refused
  ///   "listing"               listing databases or tables is refused
  ///   "SerDe parameters"      any SerDe parameter is refused
  ///   "key checks"            other partition keys are accepted
  ///   "table types"           every table is external
  ///   "trailing spaces"       a partition is refused that differs from another only in those
  ///   "<text> in a <place>"   that is refused with a CatalogRefusal (see text_test.cc)
  std::set<std::string> cannot;

  friend void PrintTo(const BackEnd& back_end, std::ostream* out) { *out << back_end.name; }
};

/// What every MetaSyncOperations must do. To run it on a back end:
///
///   INSTANTIATE_TEST_SUITE_P(Mine, Conformance, testing::Values(BackEnd{"mine", open_mine}));
///
/// Each test has its own database and lake, and fails if a file in the lake has changed.
class Conformance : public testing::TestWithParam<BackEnd> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static bool can(const std::string& what);

  /// For a test that is about partitions. If the back end holds none, this expects each call about
  /// them to be refused, and returns true.
  [[nodiscard]] bool refuses_partitions();
  /// These two do nothing for a back end that holds none.
  void add_if_held(const catalog::Table& table, const std::vector<catalog::Partition>& added);
  void expect_if_held(const std::vector<catalog::Partition>& expected);

  /// Not yet created: (id int, note string), partitioned by (city string).
  [[nodiscard]] catalog::Table trips() const;
  /// The same, in a format that is read by position.
  [[nodiscard]] catalog::Table orc_trips() const;
  /// Creates it, and returns it as read back.
  catalog::Table create(const catalog::Table& table);
  [[nodiscard]] catalog::Table stored() { return catalog_->require_table(name_); }
  /// Reads the table, changes it and writes it.
  void alter(const std::function<void(catalog::Table&)>& change,
             const catalog::AlterOptions& options = {});
  [[nodiscard]] std::vector<catalog::Partition> partitions() {
    return catalog_->get_all_partitions(name_);
  }
  /// The location of a folder in the lake. "trips", "trips/oslo", "trips/lima" and "moved/oslo"
  /// each hold a file.
  [[nodiscard]] std::string folder(const std::string& path) const;

  BackEnd::Catalog catalog_;
  catalog::TableName name_;
  const catalog::Partition oslo_{.values = {"oslo"}, .path = "oslo"};
  const catalog::Partition lima_{.values = {"lima"}, .path = "lima"};

 private:
  std::filesystem::path root_;
};

/// Matches a call that throws `Error` with `part` in its message.
template <typename Error>
auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(part));
}

}  // namespace metasync::test
