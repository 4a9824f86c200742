#include "command.h"
#include "inspection.h"
#include "json.h"
#include "metasync/errors.h"

namespace metasync::cli {
namespace {

void run(Context& context) {
  if (!context.config.has_one_table()) {
    throw ConfigError("inspect takes one table, and the config lists several. Give its PATH.");
  }
  const Inspection inspection = inspect(context.config.jobs.front().table);
  print(context.json ? inspection_json(inspection)
                     : inspection_text(inspection, context.options.contains("verbose")));
}

}  // namespace

const Command kInspectCommand{
    .name = "inspect",
    .summary = "Show a table's schema, partitions, timeline and unfinished writes.",
    .details = "It reads the lake alone, and needs no catalog.",
    .examples = {{{"Show a local table.", "/lake/trips"},
                  {"Show a table on S3, as JSON.", "s3://lake/trips --json"}}},
    .usual_flags = "formats config json",
    .options = {&kVerboseOption, 1},
    .path_flag = "base-path",
    .run = run};

}  // namespace metasync::cli
