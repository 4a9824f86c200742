#include <algorithm>
#include <format>
#include <ranges>

#include "delta/actions.h"
#include "delta/log_listing.h"
#include "metasync/digest.h"
#include "metasync/errors.h"
#include "metasync/lake/delta.h"

namespace metasync::lake::delta {
namespace {

std::optional<CommitFile> find_commit(const Storage& storage, Version version) {
  return storage.status(path_in_log(commit_name(version))).transform([&](const FileStatus& file) {
    return CommitFile{.version = version, .size = file.size, .modified = file.modified};
  });
}

/// The last commit from `known` on, found by asking for names. A disk can't start a listing in the
/// middle. It looks a little past the end, so that a commit that has been lost hides no later one.
Version search_last(const Storage& storage, Version known) {
  for (Version ahead = 0; ahead <= kLatestCommits; ++ahead) {
    if (!find_commit(storage, known + ahead)) {
      continue;
    }
    known += ahead;
    Version step = 1;
    for (; step <= known + 1 && find_commit(storage, known + step); step *= 2) {
      known += step;
    }
    for (step /= 2; step > 0; step /= 2) {
      known += find_commit(storage, known + step) ? step : 0;
    }
    ahead = 0;
  }
  return known;
}

/// Empty if there is no commit `known`.
std::vector<CommitFile> search_latest(const Storage& storage, Version known) {
  std::vector<CommitFile> commits;
  if (storage.has_cheap_status() && find_commit(storage, known)) {
    const Version last = search_last(storage, known);
    for (Version at = std::max<Version>(last - kLatestCommits + 1, 0); at <= last; ++at) {
      if (const std::optional<CommitFile> commit = find_commit(storage, at)) {
        commits.push_back(*commit);
      }
    }
  }
  return commits;
}

}  // namespace

std::string Table::describe(std::string_view file) const {
  return join_path(location_.text(), path_in_log(file));
}

std::vector<CommitFile> Table::latest_commits() const {
  const Version checkpoint = read_last_checkpoint(*storage_).value_or(0);
  std::vector<CommitFile> commits = search_latest(*storage_, checkpoint);
  if (commits.empty()) {
    commits = commits_from(std::max<Version>(checkpoint - kLatestCommits, 0));
  }
  if (commits.empty() || commits.back().version < checkpoint) {
    throw_missing(*this, commit_name(checkpoint));
  }
  commits.erase(commits.begin(), commits.end() - std::min(std::ssize(commits), kLatestCommits));
  return commits;
}

std::vector<CommitFile> Table::commits_from(Version first) const {
  const LogListing listing(*storage_, first);
  return listing.commits | std::views::values | std::ranges::to<std::vector>();
}

Commit Table::read_commit(const CommitFile& file) const {
  Commit commit{.version = file.version, .time = file.modified};
  const Actions actions = read_json_actions(*this, commit_name(file.version), &commit);
  commit.changes_definition = actions.metadata || actions.protocol;
  return commit;
}

// A commit's start holds its time, or the random name of a data file or of the table.
std::string Table::digest_of(const CommitFile& file) const {
  constexpr std::uint64_t kStartBytes = 4096;
  const std::string name = commit_name(file.version);
  const std::optional<std::string> start = storage_->read(path_in_log(name), {0, kStartBytes});
  if (!start) {
    throw_removed(*this, name);
  }
  return Digest().add(std::to_string(file.size)).add(*start).text();
}

bool holds_table(const Storage& storage) {
  const auto has = [&](std::string_view name) {
    return storage.read(path_in_log(name), {.length = 1}).has_value();
  };
  if (has(kLastCheckpoint) || has(commit_name(0))) {
    return true;
  }
  const LogListing listing(storage, 0);
  return !listing.commits.empty() || !listing.checkpoints.empty();
}

}  // namespace metasync::lake::delta
