// Puts the sources in order, and turns them into jobs.

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <utility>

#include "file.h"
#include "layer.h"
#include "metasync/config/config.h"
#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/text.h"
#include "targets.h"

namespace metasync::config {
namespace {

using Scope = catalog::Setting::Scope;

constexpr std::size_t kMaxTables = 20'000;
/// Each table gets a copy of the defaults, so a small file could still fill the memory.
constexpr std::size_t kMaxResolvedSize = std::size_t{16} << 20U;
constexpr std::chrono::seconds kLeaseMargin = std::chrono::minutes(1);

/// As in Hudi, a setting's own key in any layer beats its aliases in all of them.
const Value* find_value(const Setting& setting, std::span<const Layer* const> layers) {
  for (std::size_t rank = 0; rank <= setting.aliases.size(); ++rank) {
    for (const Layer* layer : layers) {
      if (const Value* value = layer->find({.setting = &setting, .rank = rank})) {
        if (value->empty()) {
          value->reject_as_empty();
        }
        return value;
      }
    }
  }
  return nullptr;
}

/// For a table that goes elsewhere, a back end's setting is only checked. An address may be what
/// decides where the table goes.
void apply_own(const Setting& setting, const Value& value, JobBuilder& draft) {
  JobBuilder unused;
  const bool counts = setting.has_scope(Scope::address) ||
                      &catalog::back_end_of(draft.endpoint) == setting.back_end;
  JobBuilder& target = counts ? draft : unused;
  catalog::MutableSettings own{target.endpoint, target.table.database, target.table.table,
                               target.table.mapping.table_properties,
                               target.table.policy.recreate_on_error};
  setting.own->apply(own, value);
}

class Loader {
 public:
  explicit Loader(const Sources& sources)
      : flags_(from_flags(sources.flags)),
        hoodie_conf_(from_hoodie_conf(sources.hoodie_conf)),
        variables_(from_variables(sources)),
        file_(sources.file.empty() ? ConfigFile{} : read_config_file(sources.file)),
        sources_(&sources),
        path_(sources.file),
        user_(catalog::acting_user(
            {.hadoop_user{text::trim(sources.variables("HADOOP_USER_NAME"))}})) {}

  Config load() && {
    const Layer none;
    const JobBuilder shared = resolve(layers(none, none));
    config_.process = shared.process;
    const std::span<const Layer> tables = file_.tables ? *file_.tables : std::span<const Layer>();
    const std::size_t count = tables.size() + file_.roots.size();
    if (count > kMaxTables || (count == 0 && file_.tables && !shared.discovery.searches())) {
      throw ConfigError(std::format("{}: `tables:` lists {} tables. It takes from 1 to {}.", path_,
                                    count, kMaxTables));
    }
    // Several tables use the connections side by side, and one alone may use them all.
    const bool searches = !file_.roots.empty() || shared.discovery.searches();
    const bool is_alone = tables.size() <= 1 && !searches;
    load_connections_ = is_alone ? shared.process.parallel : 1;
    if (!is_alone) {
      take_selection();
    }
    if (!searches) {
      refuse_search_flags();
    }
    for (const Layer& table : tables) {
      config_.jobs.append_range(jobs_of(table));
    }
    std::ranges::for_each(config_.jobs, [](Job& job) { job.discovery = {}; });
    for (const Layer& root : file_.roots) {
      config_.roots.append_range(jobs_of(root));
    }
    if (!file_.roots.empty() && !shared.discovery.root.empty()) {
      throw ConfigError(
          std::format("{} lists its roots under `discover:`. Add the other root there.", path_));
    }
    if (file_.roots.empty() && searches) {
      config_.roots = jobs_of(none);
    }
    if (config_.jobs.empty() && config_.roots.empty()) {
      config_.jobs = jobs_of(none);
    } else {
      pick(tables);
    }
    notice_unused_back_ends();
    if (!site_error_.empty()) {
      throw ConfigError(site_error_);
    }
    return std::move(config_);
  }

 private:
  using Layers = std::vector<const Layer*>;

  [[nodiscard]] Layers layers(const Layer& table, const Layer& target) const {
    return {&flags_, &hoodie_conf_, &variables_, &table, &target, &file_.shared};
  }

  [[nodiscard]] const Value* from_outside(std::string_view name) const {
    return find_value(*find_name(name), std::array{&flags_, &hoodie_conf_, &variables_});
  }

  /// Among several tables, a name from outside the file selects, unless a base path does.
  void take_selection() {
    const auto is_name = [](const Value* value) {
      return value != nullptr && !value->text.contains('{');
    };
    if (from_outside("base_path") != nullptr) {
      return;
    }
    for (const Setting& setting : settings()) {
      const bool names_table = setting.has_scope(Scope::name) && setting.name.ends_with("table");
      if (const Value* value = names_table ? from_outside(setting.name) : nullptr; is_name(value)) {
        throw ConfigError(std::format(
            "{} would give one name to many tables. Pick one with --base-path.", value->origin));
      }
    }
    if (const Value* name = from_outside("table"); is_name(name)) {
      config_.selected_table = name->trimmed();
      const Setting* table = find_name("table");
      for (std::size_t rank = 0; rank <= table->aliases.size(); ++rank) {
        for (Layer* layer : {&flags_, &hoodie_conf_, &variables_}) {
          layer->unset({.setting = table, .rank = rank});
        }
      }
    }
  }

  /// They would seem to narrow a list of tables, and do not.
  void refuse_search_flags() const {
    for (const Setting& setting : settings()) {
      if (setting.group == Group::discovery && setting.name != "from_catalog" &&
          flags_.gives(setting)) {
        throw ConfigError(std::format(
            "--{} is for the tables under a root, and there is none. Give --root, or pick a listed "
            "table with --table or --base-path.",
            setting.flag));
      }
    }
  }

  void notice_unused_back_ends() {
    const auto back_end_of = [](const Job* job) { return &catalog::back_end_of(*job->endpoint); };
    for (const Setting& setting : settings()) {
      if (setting.own != nullptr && flags_.gives(setting) &&
          !std::ranges::contains(config_.all_jobs(), setting.back_end, back_end_of)) {
        notice(std::format("--{} is ignored, since no table has the sync mode {}.", setting.flag,
                           setting.back_end->mode));
      }
    }
  }

  /// Among several tables, a base path from outside the file picks one: given to all, it would
  /// register one table under every name.
  void pick(std::span<const Layer> tables) {
    const Setting& base_path = *find_name("base_path");
    const Value* wanted = from_outside("base_path");
    if (wanted != nullptr && (tables.size() > 1 || !config_.roots.empty())) {
      const Location location(wanted->trimmed());
      std::vector<Job> chosen;
      std::ranges::copy_if(config_.jobs, std::back_inserter(chosen), [&](const Job& job) {
        const Layer* table = &tables[job.entry];
        return location.same_as(Location(find_value(base_path, std::array{table})->trimmed()));
      });
      for (const Job& root : std::exchange(config_.roots, {})) {
        if ((chosen.empty() || chosen.back().entry == root.entry) &&
            (root.discovery.from_catalog || Location(root.discovery.root).path_to(location))) {
          chosen.push_back(root);
        }
      }
      if (chosen.empty()) {
        throw ConfigError(std::format("{}: none of the tables in {} has this base path.",
                                      wanted->origin, path_.empty() ? "the root" : path_));
      }
      config_.jobs = std::move(chosen);
    }
    if (const Value* name = from_outside("table");
        name != nullptr && !config_.jobs.empty() &&
        !config_.jobs.front().is_same_table(config_.jobs.back()) && !name->text.contains('{')) {
      throw ConfigError(std::format(
          "{} would give one name to several entries of {}. Leave it out.", name->origin, path_));
    }
  }

  void notice(const std::string& message) {
    if (noticed_.insert(message).second) {
      config_.notices.push_back(message);
    }
  }

  void apply(const Setting& setting, const Value& value, JobBuilder& draft) {
    resolved_size_ += value.text.size();
    for (const auto& [key, text] : value.pairs) {
      resolved_size_ += sizeof(catalog::Properties::value_type) + key.size() + text.size();
    }
    if (resolved_size_ > kMaxResolvedSize) {
      throw ConfigError(std::format("{}: the settings of all tables come to more than {} MiB.",
                                    value.origin, kMaxResolvedSize >> 20U));
    }
    if (setting.support == Support::honoured) {
      setting.own == nullptr ? setting.apply(draft, value) : apply_own(setting, value, draft);
    } else if (value.is_from_alias() || (setting.kind == Kind::boolean && !value.boolean())) {
      return;  // The writer's own business, or switched off anyway.
    } else if (setting.support == Support::refused) {
      throw ConfigError(std::format("{} is refused. {} Remove it.", value.origin, setting.help));
    } else {
      notice(std::format("{} is ignored. {}", value.origin, setting.help));
    }
  }

  /// For two settings that say one thing: whether a source gives `name` above any that gives
  /// `other`.
  static bool outranks(std::string_view name, std::string_view other,
                       std::span<const Layer* const> all) {
    const auto first_giver = [&](std::string_view setting) {
      return std::ranges::find_if(all, [&](const Layer* layer) {
        return find_value(*find_name(setting), std::array{layer}) != nullptr;
      });
    };
    return first_giver(name) < first_giver(other);
  }

  /// Empty if no hive-site.xml is to be read.
  [[nodiscard]] Value site_folder(const Layers& all) const {
    if (!sources_->hive_site) {
      return {};
    }
    const Value* given = find_value(*find_name("hive_conf_dir"), all);
    return given != nullptr
               ? *given
               : Value{.text = sources_->variables("HIVE_CONF_DIR"), .origin = "HIVE_CONF_DIR"};
  }

  const std::optional<Layer>& site_in(const Value& folder) {
    const auto [site, is_new] = sites_.try_emplace(folder.trimmed());
    if (is_new) {
      site->second = read_hive_site(site->first, sources_->variables);
    }
    return site->second;
  }

  /// Where a catalog is named anyway, the folder may be there for its core-site.xml.
  void check_site(const Layers& all, const catalog::Endpoint& endpoint) {
    const Value folder = site_folder(all);
    if (folder.empty() || site_in(folder) || !catalog::back_end_of(endpoint).is_metastore()) {
      return;
    }
    const std::string fault =
        std::format("{} is {:?}, which holds no hive-site.xml.", folder.origin, folder.trimmed());
    if (endpoint.metastore_uris.empty() && endpoint.jdbc_url.empty()) {
      site_error_ = fault + " Give the folder that does, or pass --metastore-uris.";
    } else if (noticed_.insert(fault).second) {
      config_.warnings.push_back(fault + " No setting of the connection comes from there.");
    }
  }

  JobBuilder resolve(const Layers& all) {
    JobBuilder draft;
    const std::optional<Layer>& site = site_in(site_folder(all));
    // Someone who gives only a JDBC URL means it, whatever metastore this machine knows of.
    const bool only_jdbc = find_value(*find_name("jdbc_url"), all) != nullptr &&
                           find_value(*find_name("sync_mode"), all) == nullptr &&
                           find_value(*find_name("use_jdbc"), all) == nullptr;
    for (const Setting& setting : settings()) {
      const Value* value = find_value(setting, all);
      if (value == nullptr && site && !(only_jdbc && setting.name == "metastore_uris")) {
        value = find_value(setting, std::array{&*site});
      }
      if (value != nullptr) {
        apply(setting, *value, draft);
      }
    }
    if (draft.schedule.cron && outranks("interval", "cron", all)) {
      draft.schedule.cron.reset();
    }
    return draft;
  }

  [[nodiscard]] std::shared_ptr<const GivenSettings> given_by(const Layers& all,
                                                              const JobBuilder& draft) const {
    auto given = std::make_shared<GivenSettings>();
    for (const Setting& setting : settings()) {
      // A flag for the log is for this run alone.
      const Value* value = setting.group == Group::program
                               ? find_value(setting, std::array{&file_.shared})
                               : find_value(setting, all);
      if (value != nullptr && (setting.name != "cron" || draft.schedule.cron)) {
        given->values.emplace(SettingKey{.setting = &setting, .rank = value->rank}, *value);
      }
    }
    return given;
  }

  /// Tables that set nothing of the connection, or the same, share one.
  std::shared_ptr<const catalog::Endpoint> share(const Layers& all, catalog::Endpoint endpoint) {
    std::vector<std::string> identity;
    for (const Setting& setting : settings()) {
      if (setting.is_connection()) {
        const Value* value = find_value(setting, all);
        identity.push_back(value == nullptr ? "" : value->text);
        // Hive's own key can mean less than ours, such as TLS for the metastore alone.
        identity.emplace_back(value != nullptr && value->is_from_alias() ? "alias" : "");
      }
    }
    std::shared_ptr<const catalog::Endpoint>& shared = endpoints_[identity];
    if (!shared) {
      endpoint.hadoop_user = user_;
      endpoint.load_connections = load_connections_;
      shared = std::make_shared<catalog::Endpoint>(std::move(endpoint));
    }
    return shared;
  }

  /// DataHub has a data platform for each format.
  std::shared_ptr<const catalog::Endpoint> delta_endpoint(Layers all, catalog::Endpoint endpoint) {
    const Setting* platform = find_name("data_platform_name");
    if (&catalog::back_end_of(endpoint) != platform->back_end ||
        find_value(*platform, all) != nullptr) {
      return nullptr;
    }
    endpoint.datahub.platform = "delta-lake";
    Layer chosen;
    chosen.set({.setting = platform}, {.text = endpoint.datahub.platform});
    all.push_back(&chosen);
    return share(all, std::move(endpoint));
  }

  /// A table goes to each catalog that the file lists, unless its own entry names its modes.
  std::vector<Job> jobs_of(const Layer& table) {
    const Layer none;
    const Setting& sync_mode = *find_name("sync_mode");
    const Value* outside = from_outside("sync_mode");
    if (outside != nullptr && !file_.targets.empty()) {
      throw ConfigError(
          std::format("{} can't choose among the catalogs that {} lists. Use --targets.",
                      outside->origin, path_));
    }
    std::vector<Job> jobs;
    if (file_.targets.empty() || find_value(sync_mode, std::array{&table}) != nullptr) {
      add_jobs(layers(table, none), "", jobs);
    } else {
      for (const TargetLayer& target : file_.targets) {
        add_jobs(layers(table, target.layer), target.name, jobs);
        std::ranges::for_each(target.layer.notices(),
                              [&](const std::string& text) { notice(text); });
      }
    }
    for (const Layer* layer : layers(table, none)) {
      if (layer == &table || (config_.jobs.empty() && config_.roots.empty())) {
        std::ranges::for_each(layer->notices(), [&](const std::string& text) { notice(text); });
      }
    }
    name_targets(jobs, find_value(*find_name("targets"), layers(table, none)));
    ++entries_;
    return jobs;
  }

  /// A mode from above replaces the tool classes, except where it is said as Hudi would have it.
  TargetSelectors choice_of(const Layers& all) {
    TargetSelectors choice{.modes = find_value(*find_name("sync_mode"), all),
                           .tool_classes = find_value(*find_name("sync_tool_classes"), all),
                           .hive_sync_on = std::ranges::any_of(all, &Layer::has_hive_sync_on)};
    if (choice.tool_classes != nullptr && outranks("sync_mode", "sync_tool_classes", all) &&
        choice.modes != hoodie_conf_.find({.setting = find_name("sync_mode")})) {
      notice(std::format("{} is ignored, since {} chooses the catalog.",
                         std::exchange(choice.tool_classes, nullptr)->origin,
                         choice.modes->origin));
    }
    return choice;
  }

  void notice_unused_metastore(const Layers& all, const Value& tool_classes,
                               std::span<const std::string> modes) {
    const auto is_service = [](const std::string& mode) {
      return !catalog::back_end_of(mode).is_metastore();
    };
    for (const std::string_view name : {"metastore_uris", "jdbc_url"}) {
      if (const Value* address = find_value(*find_name(name), all);
          address != nullptr && std::ranges::all_of(modes, is_service)) {
        notice(std::format("{} is ignored. To sync that metastore too, add HiveSyncTool to {}.",
                           address->origin, tool_classes.origin));
      }
    }
  }

  /// One for each mode. Some settings count in one mode only, so each is resolved by itself.
  void add_jobs(Layers all, const std::string& name, std::vector<Job>& jobs) {
    const TargetSelectors choice = choice_of(all);
    JobBuilder whole = resolve(all);
    if (choice.tool_classes == nullptr && !whole.endpoint.mode.contains(',')) {
      jobs.push_back(single_job(all, std::move(whole), name));
      return;
    }
    const std::vector<std::string> modes = modes_of(choice, whole.endpoint);
    if (choice.tool_classes != nullptr) {
      notice_unused_metastore(all, *choice.tool_classes, modes);
    }
    Layer chosen;
    all.insert(all.begin(), &chosen);
    for (const std::string& mode : modes) {
      chosen.set({.setting = find_name("sync_mode")}, {.text = mode});
      jobs.push_back(single_job(all, resolve(all), name));
    }
  }

  Job single_job(const Layers& all, JobBuilder draft, const std::string& name) {
    const auto two_calls = std::chrono::ceil<std::chrono::seconds>(2 * draft.endpoint.call_timeout);
    draft.table.lease = draft.lease.value_or(two_calls + kLeaseMargin);
    if (draft.table.lease < two_calls) {
      notice(std::format(
          "The lease of {}s is less than twice the call timeout, so a slow call may outlast it. "
          "Raise --lease or lower --call-timeout.",
          draft.table.lease.count()));
    }
    check_site(all, draft.endpoint);
    draft.table.owner = user_;
    if (draft.discovery.from_catalog) {
      const Value* create = find_value(*find_name("create"), all);
      if (create != nullptr && create->boolean()) {
        notice(std::format("{} is ignored for tables that come from the catalog.", create->origin));
      }
      draft.table.policy.create = false;
    }
    std::shared_ptr<const GivenSettings> given = given_by(all, draft);
    std::shared_ptr<const catalog::Endpoint> for_delta = delta_endpoint(all, draft.endpoint);
    return {.table = std::move(draft.table),
            .endpoint = share(all, std::move(draft.endpoint)),
            .delta_endpoint = std::move(for_delta),
            .enabled = draft.enabled,
            .discovery = std::move(draft.discovery),
            .schedule = draft.schedule,
            .target = name,
            .entry = entries_,
            .given = std::move(given)};
  }

  Layer flags_;
  Layer hoodie_conf_;
  Layer variables_;
  ConfigFile file_;
  const Sources* sources_;
  std::string path_;
  std::string user_;
  std::size_t load_connections_ = 1;

  Config config_;
  std::size_t entries_ = 0;
  std::set<std::string> noticed_;
  std::map<std::string, std::optional<Layer>> sites_;  // By folder.
  std::string site_error_;  // It waits for the faults in the config itself.
  std::map<std::vector<std::string>, std::shared_ptr<const catalog::Endpoint>> endpoints_;
  std::size_t resolved_size_ = 0;
};

}  // namespace

std::vector<const Job*> Config::all_jobs() const {
  std::vector<const Job*> all;
  for (const std::vector<Job>* list : {&jobs, &roots}) {
    for (const Job& job : *list) {
      all.push_back(&job);
    }
  }
  return all;
}

Config load(const Sources& sources) {
  Config config = Loader(sources).load();
  config.process.stores.hadoop = [variables = sources.variables] {
    return read_hadoop_sites(variables);
  };
  return config;
}

}  // namespace metasync::config
