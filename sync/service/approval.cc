#include "service/approval.h"

#include <algorithm>

#include "metasync/digest.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::service {
namespace {

using engine::Outcome;
using engine::Plan;

bool moves(const Plan& plan) { return plan.before && plan.before->location != plan.after.location; }
bool recreates(const Plan& plan) { return plan.entry == engine::EntryChange::recreate; }

bool needs_approval(const Plan& plan) {
  return moves(plan) || recreates(plan) || !plan.partitions.drop.empty() ||
         !plan.partitions.moved_from.empty();
}

std::string digest_of(const Plan& plan) {
  Digest digest;
  digest.add(plan.name.text())
      .add(plan.before ? plan.before->location : "")
      .add(plan.after.location);
  if (recreates(plan)) {
    for (const auto* columns : {&plan.after.columns, &plan.after.partition_keys}) {
      for (const catalog::Column& column : *columns) {
        digest.add(column.name).add(column.type);
      }
      digest.add("");
    }
  }
  for (const auto& [values, old_path] : plan.partitions.moved_from) {
    digest.add(text::join(values, "/")).add(old_path);
  }
  digest.add("");
  for (const catalog::Partition& dropped : plan.partitions.drop) {
    digest.add(text::join(dropped.values, "/")).add(dropped.path);
  }
  return digest.text();
}

}  // namespace

bool Approval::may_help(std::span<const Outcome> usual) {
  return std::ranges::any_of(usual, [](const Outcome& one) {
    return !one.plan.refusals.empty() || !one.plan.partitions.withheld.empty();
  });
}

void Approval::allow(engine::Policy& policy) {
  policy.full = policy.allow_move = policy.allow_mass_drop = policy.recreate_on_error = true;
}

std::optional<Approval> Approval::between(std::span<const Outcome> usual,
                                          std::span<const Outcome> allowed) {
  Approval approval;
  const bool withholds = std::ranges::any_of(
      usual, [](const Outcome& one) { return !one.plan.partitions.withheld.empty(); });
  for (const Outcome& outcome : allowed) {
    const Plan& plan = outcome.plan;
    if (plan.is_blocked) {
      return std::nullopt;
    }
    if (moves(plan)) {
      approval.kinds_.insert("move");
    }
    if (recreates(plan)) {
      approval.kinds_.insert("recreate");
    }
    if (!plan.partitions.drop.empty() && (withholds || moves(plan) || recreates(plan))) {
      approval.kinds_.insert("mass_drop");
    }
    if (needs_approval(plan)) {
      approval.digests_.insert(digest_of(plan));
    }
  }
  return approval.kinds_.empty() ? std::nullopt : std::optional(approval);
}

std::string Approval::id() const {
  Digest all;
  for (const std::string& digest : digests_) {
    all.add(digest);
  }
  return all.text();
}

void Approval::check(const Plan& plan) const {
  if (needs_approval(plan) && !digests_.contains(digest_of(plan))) {
    throw CatalogRefusal(
        "The plan has changed since it was approved, so it was not applied. Look at it again.");
  }
}

}  // namespace metasync::service
