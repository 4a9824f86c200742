#include "engine/sync_state.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <boost/pfr/core.hpp>
#include <nlohmann/json.hpp>

#include "metasync/catalog/publisher.h"
#include "metasync/digest.h"
#include "metasync/engine/sync.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using Json = nlohmann::json;
using List = std::vector<std::string>;

constexpr int kFormat = 1;
/// With these and a cursor's own bounds, the state less its lists fits a table parameter.
constexpr std::size_t kMaxLeases = 8;
constexpr std::size_t kMaxOwnedComments = 4000;
constexpr std::size_t kMaxStateBytes = 4000;
constexpr std::string_view kHexDigits = "0123456789abcdef";

/// A metastore's database may lack the letters of the very partition that it refused.
std::string ascii(const Json& json) { return json.dump(-1, ' ', /*ensure_ascii=*/true); }

/// Four positions a digit, the lowest first.
std::string to_bitmap(const std::vector<std::size_t>& positions) {
  std::string bitmap;
  for (const std::size_t position : positions) {
    if (position < kMaxOwnedComments) {
      bitmap.resize(std::max(bitmap.size(), (position / 4) + 1), '0');
      char& digit = bitmap[position / 4];
      digit = kHexDigits[kHexDigits.find(digit) | (1U << (position % 4))];
    }
  }
  return bitmap;
}

std::vector<std::size_t> from_bitmap(std::string_view bitmap) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < 4 * bitmap.size(); ++position) {
    const std::size_t digit = kHexDigits.find(bitmap[position / 4]);
    if (digit != std::string_view::npos && (digit & (1U << (position % 4))) != 0) {
      positions.push_back(position);
    }
  }
  return positions;
}

/// Leases past the limit are merged into one that nobody owns, and that lasts as long as any.
Json leases_json(const std::map<std::string, Deadline>& leases) {
  std::multimap<std::int64_t, std::string, std::greater<>> newest_first;
  for (const auto& [id, deadline] : leases) {
    newest_first.emplace(deadline.time_since_epoch().count(), id);
  }
  Json json = Json::object();
  for (const auto& [deadline, id] : newest_first) {
    json.emplace(json.size() < kMaxLeases ? id : "others", deadline);
  }
  return json;
}

Json checkpoint_json(const Checkpoint& checkpoint) {
  Json json = Json::parse(checkpoint.cursor);
  json["source"] = checkpoint.source_digest;
  json["entry"] = checkpoint.entry_digest;
  json["watermarks"] = checkpoint.watermark_digest;
  return json;
}

Checkpoint read_checkpoint(Json json) {
  Checkpoint checkpoint{json.at("source"), json.at("entry"), json.at("watermarks")};
  for (const char* key : {"source", "entry", "watermarks"}) {
    json.erase(key);
  }
  checkpoint.cursor = json.dump();
  return checkpoint;
}

SyncState read_state(const Json& json) {
  SyncState state{.serial = json.at("serial"),
                  .owned = {.spark = json.at("spark"),
                            .comments = from_bitmap(json.at("comments").get<std::string>()),
                            .new_comments = json.value("new_comments", false),
                            .table_comment = json.value("table_comment", false)},
                  .recreating = json.value("recreating", false),
                  .missing = {.paths = json.value("missing", List()),
                              .has_more = json.value("more_missing", false)},
                  .refused = json.value("refused", List()),
                  .entries = json.value("entries", List()),
                  .dashes = json.value("dashes", false),
                  .writer_syncs = json.value("writer_syncs", false)};
  state.drifted = json.value("drifted", false);
  if (json.contains("compared")) {
    state.compared = Deadline(std::chrono::milliseconds(json.at("compared").get<std::int64_t>()));
  }
  if (json.contains("proof")) {
    state.checkpoint = read_checkpoint(json.at("proof"));
  }
  for (const auto& [id, deadline] : json.value("tokens", std::map<std::string, std::int64_t>())) {
    state.leases.emplace(id, Deadline(std::chrono::milliseconds(deadline)));
  }
  return state;
}

Json state_json(const SyncState& state) {
  Json json{{"format", kFormat},
            {"serial", state.serial},
            {"spark", state.owned.spark},
            {"comments", to_bitmap(state.owned.comments)}};
  if (state.checkpoint) {
    json["proof"] = checkpoint_json(*state.checkpoint);
  }
  if (!state.leases.empty()) {
    json["tokens"] = leases_json(state.leases);
  }
  if (state.compared) {
    json["compared"] = state.compared->time_since_epoch().count();
  }
  for (const auto& [key, is_set] : {std::pair("recreating", state.recreating),
                                    {"new_comments", state.owned.new_comments},
                                    {"table_comment", state.owned.table_comment},
                                    {"more_missing", state.missing.has_more},
                                    {"drifted", state.drifted},
                                    {"dashes", state.dashes},
                                    {"writer_syncs", state.writer_syncs}}) {
    if (is_set) {
      json[key] = true;
    }
  }
  for (const auto& [key, list] : {std::pair("missing", &state.missing.paths),
                                  {"refused", &state.refused},
                                  {"entries", &state.entries}}) {
    if (!list->empty()) {
      json[key] = *list;
    }
  }
  return json;
}

void add_properties(Digest& digest, const catalog::Properties& properties) {
  digest.add(std::to_string(properties.size()));
  for (const auto& [key, value] : properties) {
    digest.add(key).add(value);
  }
}

/// Adds every member of a struct of settings, so that no setting can be left out.
class SettingsDigest {
 public:
  void add(const std::string& value) { texts_.push_back(value); }
  void add(const List& values) { add(text::join(values, ",")); }
  void add(std::size_t number) { add(std::to_string(number)); }
  void add(bool flag) { flags_.emplace_back(flag ? "true" : "false"); }
  void add(std::optional<bool> flag) { flag ? add(*flag) : void(flags_.emplace_back("unset")); }
  void add(const catalog::Properties& properties) { maps_.push_back(&properties); }
  template <typename Settings>
    requires std::is_aggregate_v<Settings>
  void add(const Settings& settings) {
    boost::pfr::for_each_field(settings, [&](const auto& member) { add(member); });
  }

  /// By kind, which is the order of the digests that entries hold.
  void put_in(Digest& digest) const {
    for (const std::string& item : std::array{texts_, flags_} | std::views::join) {
      digest.add(item);
    }
    std::ranges::for_each(maps_, [&](const auto* map) { add_properties(digest, *map); });
  }

 private:
  List texts_;
  List flags_;
  std::vector<const catalog::Properties*> maps_;
};

}  // namespace

SyncState SyncState::of(const catalog::Table& entry) {
  const std::string text = entry.parameter(kStateKey);
  try {
    const Json json = Json::parse(text.substr(0, kMaxStateBytes), nullptr, false);
    return json.is_object() && json.at("format") == kFormat ? read_state(json) : SyncState();
  } catch (const Json::exception&) {
    return {};  // It proves nothing, so everything is compared.
  }
}

std::string SyncState::text() const {
  std::string text = ascii(state_json(*this));
  if (text.size() <= kMaxStateBytes) {
    return text;
  }
  // Comparing everything makes up for the lists.
  SyncState shorter = *this;
  shorter.missing = {.has_more = !missing.empty()};
  shorter.entries.clear();
  if (!std::exchange(shorter.refused, {}).empty()) {
    shorter.checkpoint.reset();
  }
  return ascii(state_json(shorter));
}

std::vector<std::string> truncated_list(const std::set<std::string>& items) {
  List list;
  std::size_t bytes = 0;
  for (const std::string& item : items | std::views::filter(text::is_utf8)) {
    bytes += ascii(item).size() + 1;
    if (bytes > kMaxListBytes) {
      break;
    }
    list.push_back(item);
  }
  return list;
}

std::string source_digest(const source::Source& table, const TableSettings& settings) {
  const Location location = catalog_location(settings);
  // A bucket is part of the place; a name node has many spellings.
  const bool in_bucket = !location.is_local() && !location.scheme().ends_with("hdfs");
  Digest digest;
  digest.add(in_bucket ? location.authority() : "").add(location.path());
  table.add_setup(digest);
  MappingSettings mapping = settings.mapping;
  mapping.base_file_format = text::upper(mapping.base_file_format);
  mapping.sync_comments = mapping.sync_comments == true;  // Unset, it leaves old columns alone.
  SettingsDigest all;
  all.add(std::size_t{std::to_underlying(settings.strategy)});
  all.add(settings.skip_ro_suffix);
  all.add(mapping);
  all.put_in(digest);
  return digest.text();
}

std::string entry_digest(const catalog::Table& entry, const MappingSettings& settings) {
  Digest digest;
  for (const auto* columns : {&entry.columns, &entry.partition_keys}) {
    digest.add(std::to_string(columns->size()));
    for (const catalog::Column& column : *columns) {
      digest.add(column.name)
          .add(column.type)
          .add(settings.sync_comments == true ? column.comment : "");
    }
  }
  digest.add(entry.formats.input).add(entry.formats.output).add(entry.formats.serde);
  add_properties(digest, entry.serde_parameters);
  for (const auto& [key, value] : entry.parameters) {
    if (key.starts_with("spark.sql.sources.") || key.starts_with("spark.sql.create.") ||
        settings.table_properties.contains(key) ||
        (catalog::is_published(entry) && !is_kept_by_sync(key))) {
      digest.add(key).add(value);
    }
  }
  return digest.text();
}

bool is_kept_by_sync(std::string_view key) {
  return key == kStateKey || key == catalog::kLastCommitKey || key == catalog::kLastCompletionKey ||
         key == catalog::kLastReplicatedKey;
}

std::string watermark_digest(const catalog::Table& entry) {
  return Digest()
      .add(entry.parameter(catalog::kLastCommitKey))
      .add(entry.parameter(catalog::kLastCompletionKey))
      .text();
}

}  // namespace metasync::engine
