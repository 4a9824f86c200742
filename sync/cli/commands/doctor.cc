#include <array>
#include <format>
#include <utility>

#include "command.h"
#include "diagnosis.h"
#include "json.h"

namespace metasync::cli {
namespace {

std::string finding_text(const Finding& finding, const Palette& palette) {
  constexpr std::array kColours{Colour::green, Colour::yellow, Colour::red};
  return std::format("{}  {:7}  {}\n",
                     palette.paint(kColours.at(std::to_underlying(finding.level)),
                                   std::format("{:7}", to_string(finding.level))),
                     finding.check, printable(safe_message(finding.message)));
}

void run(Context& context) {
  const std::vector<Finding> findings = diagnose(context.config);
  std::string text;
  for (const Finding& finding : findings) {
    text += finding_text(finding, context.palette);
    if (finding.level == Finding::Level::failed) {
      context.exit_status.note_failure(finding.misconfigured);
    }
  }
  print(context.json ? doctor_json(findings) : text);
}

}  // namespace

const Command kDoctorCommand{
    .name = "doctor",
    .summary = "Check storage, catalog, versions and credentials, and say what to fix.",
    .details = "It writes nothing. With no table, it checks the catalog alone.",
    .examples = {{{"Check the catalog alone.", "--metastore-uris thrift://hms:9083"},
                  {"Check the storage and the entry of each table too.", "--config tables.yaml"}}},
    .usual_flags = "base-path root from-catalog config metastore-uris jdbc-url database table json",
    .table_optional = true,
    .run = run};

}  // namespace metasync::cli
