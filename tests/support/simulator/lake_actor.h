#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/lake/table_writer.h"
#include "support/simulator/history.h"
#include "support/simulator/journal.h"
#include "support/simulator/lakes.h"
#include "support/simulator/truth.h"

namespace metasync::simulator {

/// Plays Hudi's writers and the people who run them: does each step to the lake and to the truth.
class LakeActor {
 public:
  /// Creates the table. `lakes` and `journal` must outlive the actor.
  LakeActor(Dice dice, Lakes& lakes, Journal& journal);

  /// False, with nothing done, if the step is not possible now.
  bool take(const Step& step);
  /// Makes the lake fit for another step, after one that left it in a passing state.
  void settle();
  /// Tells the actor that a sync has seen the lake as it is.
  void note_synced();

  [[nodiscard]] const Truth& truth() const { return truth_; }

 private:
  using Operation = writer::Operation;
  using Numbers = std::vector<std::size_t>;

  void create(Dice& dice, const Shape& shape, lake::FileTime start);
  bool recreate(Dice& dice);
  bool move();

  [[nodiscard]] bool allows(Operation operation, const Numbers& partitions) const;
  std::string request(Operation operation, Numbers partitions, Dice& dice);
  void finish(const std::string& time);
  bool commit(Operation operation, const Numbers& partitions, Dice& dice);
  bool begin_write(const Numbers& partitions, Dice& dice);
  bool begin_with_slow_clock(const Numbers& partitions, Dice& dice);
  bool finish_pending(Dice& dice);
  bool change_schema(Kind kind, Dice& dice);

  [[nodiscard]] const Truth::Write* undisputed_last_commit() const;
  void roll_back(const std::string& time);
  bool fail_write(Dice& dice);
  bool roll_back_commit();
  bool clean(Dice& dice);
  bool index();
  bool savepoint();
  bool delete_savepoint(Dice& dice);
  bool restore(Dice& dice);
  [[nodiscard]] bool can_archive() const;
  bool archive(writer::ArchiveOptions options);
  bool upgrade(Dice& dice);

  Lakes* lakes_;
  Journal* journal_;
  std::optional<writer::TableWriter> table_;
  Truth truth_;
  std::size_t names_ = 0;  // For new columns and comments.

  /// What is known of the table that exists now.
  struct Notes {
    Columns schema;                     // The writers'.
    std::set<std::string> schemaless;   // Writes that will record no schema.
    std::vector<std::string> services;  // Pending cleans and indexings.
    std::string pending_clean;
    std::string cleaned_until;  // No clean has touched what commits from this time on need.
    std::string last_synced;
    std::string unseen_slow_write;
    std::map<std::string, lake::FileTime> clock_at;  // When each write was requested.
  } notes_;
};

}  // namespace metasync::simulator
