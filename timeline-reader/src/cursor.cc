#include "metasync/lake/cursor.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "metasync/digest.h"

namespace metasync::lake {
namespace {

// These keep a cursor well within the 4,000 characters of a table parameter. Hudi keeps at most
// 30 active commits by default, so as a rule each commit has a span of its own.
constexpr std::size_t kMaxSpans = 40;
constexpr std::size_t kMaxPending = 32;

void add_to(Digest& digest, const Instant& commit) {
  digest.add(commit.file.name).add(std::to_string(commit.file.size));
}

std::vector<Cursor::Span> spans_of(const Timeline& timeline) {
  std::span<const Instant> rest(
      std::ranges::lower_bound(timeline.commits(), timeline.start(), {}, &Instant::time),
      timeline.commits().end());
  const std::size_t width = (rest.size() + kMaxSpans - 1) / kMaxSpans;
  std::vector<Cursor::Span> spans;
  while (!rest.empty()) {
    std::size_t count = std::clamp<std::size_t>(rest.size() - 1, 1, width);
    while (count < rest.size() && rest[count].time == rest[count - 1].time) {
      ++count;
    }
    Digest digest;
    for (const Instant& commit : rest.first(count)) {
      add_to(digest, commit);
    }
    spans.push_back({.since = rest.front().time, .digest = digest.text()});
    rest = rest.subspan(count);
  }
  return spans;
}

bool undoes(const Instant& instant) {
  return instant.action == Action::rollback || instant.action == Action::restore;
}

bool is_unseen(const Cursor& cursor, const Instant& completed) {
  if (completed.is_write()) {
    return completed.time > cursor.commits.back().since ||
           std::ranges::contains(cursor.pending, completed.time);
  }
  return completed.action == Action::clean ? completed.time > cursor.cleaned
                                           : undoes(completed) && completed.time > cursor.undone;
}

/// Whether the commits that should have been seen are the ones that were. A span that archiving
/// has cut into can't be checked.
bool spans_match(const Cursor& cursor, const Timeline& timeline) {
  std::vector<Digest> digests(cursor.commits.size());
  for (const Instant& commit : timeline.commits()) {
    const auto next =
        std::ranges::upper_bound(cursor.commits, commit.time, {}, &Cursor::Span::since);
    if (next != cursor.commits.begin() && !is_unseen(cursor, commit)) {
      add_to(digests[static_cast<std::size_t>(next - cursor.commits.begin()) - 1], commit);
    }
  }
  return std::ranges::equal(cursor.commits, digests,
                            [&](const Cursor::Span& span, const Digest& digest) {
                              return span.since < timeline.start() || span.digest == digest.text();
                            });
}

std::string why_commits_are_unknown(const Cursor& cursor, const Timeline& timeline) {
  if (cursor.commits.empty()) {
    return timeline.commits().empty() ? "" : "the table had no commit at the last sync";
  }
  if (cursor.commits.back().since < timeline.start()) {
    return "the last synced commit is no longer on the active timeline";
  }
  if (timeline.start() < cursor.commits.front().since || !spans_match(cursor, timeline)) {
    return "the commits up to the last sync are not the ones that were synced";
  }
  for (const std::string& time : cursor.pending) {
    if (time < timeline.start() &&
        !std::ranges::binary_search(timeline.instants(), time, {}, &Instant::time)) {
      return std::format("instant {} was pending at the last sync and may have been archived",
                         time);
    }
  }
  if (!cursor.stray.empty() && cursor.stray < timeline.start()) {
    return std::format("the files of instant {} may now count as archived", cursor.stray);
  }
  return "";
}

/// Layout 1 archives cleans apart from commits, always leaving at least two.
bool may_have_missed_a_clean(const Cursor& cursor, const Timeline& timeline) {
  std::size_t unseen = 0;
  for (const Instant& instant : timeline.instants()) {
    if (instant.action == Action::clean && instant.is_completed()) {
      if (instant.time <= cursor.cleaned || !instant.completion.empty()) {
        return false;
      }
      ++unseen;
    }
  }
  return unseen >= 2;
}

}  // namespace

Cursor Cursor::at_end_of(const Timeline& timeline) {
  Cursor cursor{.commits = spans_of(timeline)};
  const std::string last_commit = timeline.last_commit().value_or("");
  bool cleans_complete = true;
  for (const Instant& instant : timeline.instants()) {
    const bool is_clean = instant.action == Action::clean;
    cleans_complete &= !is_clean || instant.is_completed();
    if (is_clean && cleans_complete) {
      cursor.cleaned = instant.time;
    } else if (undoes(instant) && instant.is_completed()) {
      cursor.undone = instant.time;
    }
    // In old tables a clean shares its time with a commit, which must not look pending.
    const Instant* write = timeline.find_write(instant.time);
    if (!instant.is_completed() && instant.time < last_commit &&
        (write == nullptr ? is_clean : write == &instant)) {
      cursor.pending.push_back(instant.time);
    }
  }
  if (cursor.pending.size() > kMaxPending) {
    cursor.note_stray(cursor.pending.front());
    cursor.pending.erase(cursor.pending.begin(), cursor.pending.end() - kMaxPending);
  }
  return cursor;
}

void Cursor::note_stray(const std::string& time) {
  if (!time.empty() && (stray.empty() || time < stray)) {
    stray = time;
  }
}

Unseen unseen_since(const Cursor& cursor, const Timeline& timeline) {
  if (std::string reason = why_commits_are_unknown(cursor, timeline); !reason.empty()) {
    return {.unknown_because = std::move(reason)};
  }
  if (may_have_missed_a_clean(cursor, timeline)) {
    return {.unknown_because = "a clean may have been archived since the last sync"};
  }
  Unseen unseen;
  for (const Instant& instant : timeline.instants() | std::views::filter(&Instant::is_completed)) {
    if (!is_unseen(cursor, instant)) {
      continue;
    }
    if (instant.action == Action::restore) {
      return {.unknown_because = "the table was restored"};
    }
    unseen.instants.push_back(instant);
  }
  return unseen;
}

}  // namespace metasync::lake
