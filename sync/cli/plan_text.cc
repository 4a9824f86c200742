#include "plan_text.h"

#include <algorithm>
#include <format>

#include "metasync/catalog/partitions.h"
#include "metasync/text.h"
#include "report/plan_diff.h"

namespace metasync::cli {
namespace {

using engine::ColumnChange;
using engine::Status;

constexpr std::size_t kShownPartitions = 10;

class Diff {
 public:
  explicit Diff(const DiffStyle& style) : style_(style) {}

  [[nodiscard]] std::string text() && { return std::move(text_); }

  void line(char mark, std::string_view part, std::string_view detail) {
    Colour colour = mark == '+' ? Colour::green : Colour::yellow;
    colour = mark == '-' || mark == '!' ? Colour::red : colour;
    text_ += std::format(
        "  {}\n",
        style_.palette.paint(colour, std::format("{} {:<9}  {}", mark, part, printable(detail))));
  }

  void column(const ColumnChange& change, const engine::Plan& plan) {
    const bool is_key =
        std::ranges::contains(plan.after.partition_keys, change.name, &catalog::Column::name);
    const std::string_view part = is_key ? "key" : "column";
    switch (change.kind) {
      case ColumnChange::Kind::added:
        line('+', part, std::format("{} {}", change.name, change.after));
        break;
      case ColumnChange::Kind::removed:
        line('-', part, std::format("{} {}", change.name, change.before));
        break;
      case ColumnChange::Kind::retyped:
        line('~', part, std::format("{} {} -> {}", change.name, change.before, change.after));
        break;
      case ColumnChange::Kind::commented:
        line('~', "comment",
             std::format("{} {:?} -> {:?}", change.name, redact(change.before),
                         redact(change.after)));
        break;
    }
  }

  void entry(const report::Difference& difference) {
    const std::string name = difference.name.empty() ? "" : difference.name + " = ";
    if (difference.before && difference.after) {
      line('~', difference.part,
           std::format("{}{} -> {}", name, *difference.before, *difference.after));
    } else {
      line(difference.after ? '+' : '-', difference.part,
           name + difference.after.value_or(difference.before.value_or("")));
    }
  }

  void partitions(char mark, std::span<const catalog::Partition> partitions,
                  std::span<const catalog::Column> keys, std::string_view note) {
    // A count in place of a single line would save nothing.
    const bool all = style_.verbose || partitions.size() <= kShownPartitions + 1;
    for (const catalog::Partition& partition :
         partitions.first(all ? partitions.size() : kShownPartitions)) {
      const std::string name = catalog::partition_name(keys, partition.values);
      const bool plain = text::equal_ignoring_case(name, partition.path);
      line(mark, "partition",
           std::format("{}{}{}{}", name, plain ? "" : " at ", plain ? "" : redact(partition.path),
                       note));
    }
    if (!all) {
      line(mark, "...",
           std::format("and {} more (--verbose lists them)", partitions.size() - kShownPartitions));
    }
  }

 private:
  DiffStyle style_;
  std::string text_;
};

std::string headline(const OutcomeRow& row, const Palette& palette, Colour colour,
                     std::string_view state, std::string_view detail = "") {
  return std::format("{}: {}{}{}\n", palette.paint(Colour::bold, label(row)),
                     palette.paint(colour, state), detail.empty() ? "" : ", ", detail);
}

std::string refusal_lines(const engine::Plan& plan, const Palette& palette) {
  Diff diff({.palette = palette});
  for (const std::string& refusal : plan.refusals) {
    diff.line('!', "refused", safe_message(refusal));
  }
  return std::move(diff).text();
}

/// What is not there, the table or its entry. Empty if both are.
std::string missing_text(const OutcomeRow& row) {
  const std::string folder = printable(safe_message(row.base_path));
  if (row.result.is_gone) {
    return "its table is gone from " + folder;
  }
  return row.result.is_absent ? std::format("the table at {} has no entry", folder) : "";
}

/// What the periodic comparison found. Empty if there was none, or it found nothing.
std::string drift_text(const engine::Outcome& outcome) {
  if (!outcome.comparison || !outcome.comparison->found) {
    return "";
  }
  return outcome.comparison->repaired ? "drift mended" : "drift found and not mended";
}

}  // namespace

bool is_partly_refused(const engine::Plan& plan) {
  return !plan.refusals.empty() && !plan.is_blocked;
}

std::string diff_lines(const engine::Plan& plan, const DiffStyle& style) {
  Diff diff(style);
  if (plan.create_database) {
    diff.line('+', "database", plan.name.database);
  }
  for (const ColumnChange& change : plan.columns) {
    diff.column(change, plan);
  }
  const std::span<const catalog::Column> keys = plan.after.partition_keys;
  if (plan.cascade && !keys.empty()) {
    diff.line('~', "partition", "every existing one gets the table's new columns and formats");
  }
  diff.partitions('+', plan.partitions.add, keys, "");
  diff.partitions('~', plan.partitions.move, keys, " (moved)");
  diff.partitions('~', plan.partitions.refresh, keys, " (stale columns or formats)");
  diff.partitions('~', plan.partitions.touch, keys, " (touched)");
  diff.partitions('-', plan.partitions.drop, keys, "");
  diff.partitions('!', plan.partitions.withheld, keys, " (gone; its drop is withheld)");
  for (const report::Difference& difference : report::entry_differences(plan)) {
    diff.entry(difference);
  }
  return std::move(diff).text();
}

std::string plan_text(const OutcomeRow& row, const DiffStyle& style) {
  const engine::Plan& plan = row.result.plan;
  if (row.skipped || row.result.status == Status::skipped) {
    return headline(row, style.palette, Colour::dim, "skipped", missing_text(row));
  }
  const std::string lines = diff_lines(plan, style);
  if (!row.error.empty()) {
    std::string_view state = plan.refusals.empty() ? "failed" : "refused";
    state = is_partly_refused(plan) && !lines.empty() ? "refused in part" : state;
    return headline(row, style.palette, Colour::red, state) + lines +
           refusal_lines(plan, style.palette);
  }
  if (plan.entry == engine::EntryChange::create) {
    return headline(row, style.palette, Colour::green, "create") + lines;
  }
  if (plan.entry == engine::EntryChange::recreate) {
    return headline(row, style.palette, Colour::red, "recreate") + lines;
  }
  if (lines.empty()) {
    return headline(row, style.palette, Colour::dim, "no changes",
                    plan.writes() ? "but for metasync's own sync state" : "");
  }
  return headline(row, style.palette, Colour::yellow, "update") + lines;
}

std::string verify_text(const OutcomeRow& row, const DiffStyle& style) {
  const engine::Plan& plan = row.result.plan;
  if (row.result.is_gone) {
    return headline(row, style.palette, Colour::red, "drift", missing_text(row));
  }
  if (row.result.drift) {
    const bool missing = plan.entry == engine::EntryChange::create;
    const std::string lines = (missing && !style.verbose ? "" : diff_lines(plan, style)) +
                              refusal_lines(plan, style.palette);
    const char* cause = lines.empty() ? "see the warnings" : "the catalog needs these changes";
    return headline(row, style.palette, Colour::red, "drift",
                    missing ? "it is not in the catalog" : cause) +
           lines;
  }
  if (row.skipped || row.result.is_absent || !row.error.empty()) {
    return plan_text(row, style);
  }
  return headline(row, style.palette, Colour::green, "in sync");
}

std::string sync_text(const OutcomeRow& row, const Palette& palette) {
  Status status = row.skipped ? Status::skipped : row.result.status;
  status = row.error.empty() ? status : Status::failed;
  Colour colour =
      status == Status::created || status == Status::updated ? Colour::green : Colour::dim;
  colour = status == Status::failed ? Colour::red : colour;
  std::vector<std::string> details{report::counts_text(row.result.counts), drift_text(row.result),
                                   row.result.plan.warnings.empty() ? missing_text(row) : ""};
  std::erase(details, "");
  const engine::Plan& plan = row.result.plan;
  return headline(row, palette, colour, engine::to_string(status), text::join(details, ", ")) +
         (is_partly_refused(plan) ? refusal_lines(plan, palette) : "");
}

}  // namespace metasync::cli
