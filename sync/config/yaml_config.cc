// The sections of our YAML.

#include <algorithm>
#include <format>
#include <set>

#include "file.h"
#include "metasync/config/suggest.h"
#include "metasync/errors.h"
#include "metasync/text.h"
#include "targets.h"
#include "yaml_document.h"

namespace metasync::config {
namespace {

/// The setting for a name, which may also be one of the short ones that suit `catalog:`.
const Setting* find_yaml_name(std::string_view name) {
  const std::string folded = fold_name(name);
  if (folded == "mode") {
    return find_name("sync_mode");
  }
  if (folded == "uris") {
    return find_name("metastore_uris");
  }
  return find_name(folded == "url" ? "jdbc_url" : name);
}

/// Reads maps of settings into one layer.
class SectionReader {
 public:
  SectionReader(const std::string& path, Layer& layer, bool is_search = false)
      : path_(&path), layer_(&layer), is_search_(is_search) {}

  [[noreturn]] void fail(const YamlEntry& at, std::string_view cause) const {
    throw ConfigError(std::format("{}: {}", place(at), cause));
  }

  void read_section(const YamlEntry& section) {
    if (!section.node.IsMap() && !section.is_null()) {
      fail(section, "expected settings here, each as `name: value` with a space after the colon.");
    }
    for (const YamlEntry& entry : entries_of(section.node, *path_)) {
      read_entry(entry, section.merged);
    }
  }

  void read_entry(const YamlEntry& entry, bool merged) {
    if (text::equal_ignoring_case(entry.key, "hoodie")) {
      if (!entry.node.IsMap() && !entry.is_null()) {
        fail(entry, "hoodie takes a map, each entry as `hoodie.some.key: value`.");
      }
      read_keys(entry, "", merged);
    } else if (is_search_ && fold_name(entry.key) == "catalog") {
      assign({.setting = find_name("catalog_pattern")}, entry.key, entry, merged);
    } else if (const Setting* setting = find_yaml_name(entry.key)) {
      assign({.setting = setting}, entry.key, entry, merged);
    } else if (const std::string key = text::lower(entry.key);
               find_key(key) || is_sync_key(key) || key == "hive_sync" ||
               read_writer_key(key).key.starts_with("hoodie.") || key.starts_with("metasync.")) {
      read_key(entry.key, entry, merged);
    } else {
      std::vector<std::string> known{"catalog", "defaults", "tables", "discover", "serve",
                                     "hoodie",  "mode",     "uris",   "url"};
      for (const Setting& each : settings()) {
        known.emplace_back(each.name);
      }
      const bool misplaced = key == "catalog" || key == "defaults" || key == "tables" ||
                             key == "discover" || key == "serve";
      fail(entry, misplaced ? std::format("{} belongs at the top level, with no indentation.", key)
                            : std::format("there is no setting {}.{}", quote_key(entry.key),
                                          did_you_mean(entry.key, known)));
    }
  }

  void read_as(std::string_view name, const YamlEntry& entry) {
    assign({.setting = find_name(name)}, name, entry, false);
  }

 private:
  [[nodiscard]] std::string place(const YamlEntry& at) const {
    return std::format("{}:{}", *path_, at.line);
  }

  /// Keys may be nested at their dots, and may leave out "hoodie.".
  void read_keys(const YamlEntry& map, const std::string& prefix, bool merged) {
    for (const YamlEntry& entry : entries_of(map.node, *path_)) {
      const std::string key = prefix + entry.key;
      const std::string whole = "hoodie." + key;
      const bool is_short = find_key(whole) || (!find_key(key) && !intended_key(whole).empty());
      read_key(is_short ? whole : key, entry, merged || map.merged);
    }
  }

  void read_key(const std::string& key, const YamlEntry& entry, bool merged) {
    constexpr std::size_t kLongestPrefix = 200;
    const bool is_map = entry.node.IsMap();
    const std::optional<SettingKey> known = find_key(key);
    if (is_map && (!known || known->setting->kind != Kind::properties)) {
      if (key.size() <= kLongestPrefix) {
        read_keys(entry, key + ".", merged);
      }
    } else if (const std::optional<SettingKey> slot = layer_->setting_key_for(key, place(entry))) {
      assign(*slot, key, entry, merged);
    }
  }

  void assign(SettingKey slot, std::string_view key, const YamlEntry& entry, bool merged) {
    Value value = value_of(*slot.setting, key, entry);
    const bool own = !merged && !entry.merged;
    if (is_enable_switch(*slot.setting)) {
      // Its keys are equals, and false under either wins.
      slot.rank = 0;
      if (own && own_.contains(slot) && (value.empty() || value.boolean())) {
        return;
      }
    } else if (const Value* earlier = layer_->find(slot);
               own && own_.contains(slot) && earlier != nullptr &&
               (earlier->text != value.text || earlier->pairs != value.pairs)) {
      fail(entry,
           std::format("{} already has another value, from {}. Remove one.", key, earlier->origin));
    }
    if (own || !own_.contains(slot)) {
      layer_->set(slot, std::move(value));
    }
    if (own) {
      own_.insert(slot);
    }
  }

  [[nodiscard]] Value value_of(const Setting& setting, std::string_view key,
                               const YamlEntry& entry) const {
    Value value{.text = entry.node.Scalar(), .origin = std::format("{}: {}", place(entry), key)};
    const std::vector<YamlEntry> children = entries_of(entry.node, *path_);
    const bool fits = entry.is_plain() || setting.kind == Kind::properties ||
                      (setting.kind == Kind::list && entry.node.IsSequence());
    if (!fits || !std::ranges::all_of(children, &YamlEntry::is_plain)) {
      fail(entry, std::format("{} takes {}. Quote text that starts with [ or {{.", key,
                              fits ? "plain values" : "a plain value"));
    }
    for (const YamlEntry& child : children) {
      if (entry.node.IsMap()) {
        value.pairs[child.key] = child.node.Scalar();
      } else {
        value.text.append(child.node.Scalar()).append(setting.kind == Kind::list ? "," : "\n");
      }
    }
    return value;
  }

  const std::string* path_;
  Layer* layer_;
  bool is_search_;            // An item of `discover:`.
  std::set<SettingKey> own_;  // Those that were written out here, not merged in.
};

/// An item of `tables:` or `discover:`, whose folder is the setting `needs`. In place of a root,
/// `catalog:` may give a pattern of entries.
Layer read_item(const YamlEntry& entry, std::string_view needs, const std::string& path) {
  Layer layer;
  SectionReader reader(path, layer, /*is_search=*/needs == "root");
  if (entry.is_plain()) {
    reader.read_as(needs, entry);
  } else {
    reader.read_section(entry);
  }
  layer.unset_if_empty("base_path");
  // In a list made by a program, such as `discover`, both names stand even if they are not known.
  if (needs == "base_path" && layer.gives(*find_name("database")) &&
      layer.gives(*find_name("table"))) {
    layer.unset_if_empty("database");
    layer.unset_if_empty("table");
  }
  for (const Setting& setting : settings()) {
    const bool is_given = layer.gives(setting);
    if (setting.name == needs && !is_given &&
        (needs != "root" || !layer.gives(*find_name("catalog_pattern")))) {
      reader.fail(entry, needs == "root" ? R"(this entry has no root. Give one, or `catalog: "*"`.)"
                                         : "this table has no base_path.");
    }
    if (setting.group >= Group::process && layer.find({.setting = &setting}) != nullptr) {
      reader.fail(entry,
                  std::format("{} is for all tables. Move it to the top level.", setting.name));
    }
    if (is_given && setting.name == (needs == "root" ? "base_path" : "root")) {
      reader.fail(entry, "a base_path goes under `tables:`, and a root under `discover:`.");
    }
  }
  return layer;
}

void read_items(const YamlEntry& list, std::string_view needs, const std::string& path,
                std::vector<Layer>& items) {
  for (const YamlEntry& item : entries_of(list.node, path)) {
    if (!item.is_null()) {
      items.push_back(read_item(item, needs, path));
    }
  }
}

/// An item of a `catalog:` that is a list.
TargetLayer read_target(const YamlEntry& item, const std::string& path) {
  TargetLayer target;
  SectionReader reader(path, target.layer);
  if (item.is_plain()) {
    reader.read_as("sync_mode", item);
  } else if (item.node.IsSequence()) {
    reader.read_section(item);  // Which says what is wrong.
  }
  for (const YamlEntry& entry : entries_of(item.node, path)) {
    if (fold_name(entry.key) == "name") {
      target.name = text::lower(text::trim(entry.node.Scalar()));
      if (!is_plain_word(target.name)) {
        reader.fail(entry, "a catalog's name takes letters, digits, _, - and a dot. Rename it.");
      }
    } else {
      reader.read_entry(entry, false);
    }
  }
  for (const Setting& setting : settings()) {
    const bool is_given = target.layer.gives(setting);
    if (is_given && (setting.name == "base_path" || setting.name == "targets" ||
                     setting.group == Group::discovery || setting.group >= Group::process)) {
      reader.fail(item,
                  std::format("{} is not one catalog's. Move it out of `catalog:`.", setting.name));
    }
  }
  // Or an address under `defaults:` would decide where this item goes.
  if (const std::string_view mode = implied_mode(target.layer); !mode.empty()) {
    target.layer.set({.setting = find_name("sync_mode")},
                     {.text = std::string(mode), .origin = std::format("{}:{}", path, item.line)});
  }
  return target;
}

void read_targets(const YamlEntry& list, const std::string& path,
                  std::vector<TargetLayer>& targets) {
  for (const YamlEntry& item : entries_of(list.node, path)) {
    if (!item.is_null()) {
      targets.push_back(read_target(item, path));
    }
  }
}

}  // namespace

ConfigFile parse_yaml_config(const std::string& text, const std::string& path) {
  const YamlEntry root = parse_yaml(text, path);
  ConfigFile file;
  SectionReader reader(path, file.shared);
  if (!root.node.IsMap() && !root.is_null()) {
    reader.fail(root,
                "expected `catalog:`, `defaults:` or `tables:`. "
                "If this is a properties file, name it *.properties.");
  }
  for (const YamlEntry& entry : entries_of(root.node, path)) {
    const std::string name = fold_name(entry.key);
    if (name == "catalog" && entry.node.IsSequence()) {
      read_targets(entry, path, file.targets);
    } else if (name == "catalog" || name == "defaults" || name == "serve") {
      reader.read_section(entry);
    } else if (name == "tables") {
      if (!entry.node.IsSequence() && !entry.is_null()) {
        reader.fail(entry, "tables takes a list. Start each table with `- base_path:`.");
      }
      read_items(entry, "base_path", path, file.tables ? *file.tables : file.tables.emplace());
    } else if (name == "discover" && (entry.node.IsSequence() || entry.is_null())) {
      read_items(entry, "root", path, file.roots);
    } else if (name == "discover") {
      file.roots.push_back(read_item(entry, "root", path));
    } else if (!text::lower(entry.key).starts_with("x-")) {  // These hold anchors, as in Compose.
      reader.read_entry(entry, false);
    }
  }
  return file;
}

}  // namespace metasync::config
