#include "metasync/service/serve.h"

#include <cstdio>

#include "command.h"
#include "json.h"
#include "log.h"

namespace metasync::cli {
namespace {

void run(Context& context) {
  const auto reload = [&] {
    config::Config config = config::load(context.sources);
    log_notices(config);
    select_tables(config);
    return config;
  };
  const auto listening = [&](const std::string& url) {
    print(context.json ? listening_json(url) : "Listening on " + url + "\n");
    std::fflush(stdout);
  };
  service::serve(std::move(context.config), {.reload = reload, .listening = listening});
}

}  // namespace

const Command kServeCommand{
    .name = "serve",
    .summary = "Keep tables in sync: on a schedule, and after each commit.",
    .details = "SIGHUP reloads the config, and SIGTERM ends it once the work in hand is done.",
    .examples = {{{"Follow every table under a folder.",
                   "--root /lake --database '{parent}' --metastore-uris thrift://hms:9083"},
                  {"Take commit callbacks from other machines.",
                   "--config tables.yaml --listen 0.0.0.0:8080 --token-file /etc/metasync/token"}}},
    .usual_flags =
        "root from-catalog config metastore-uris jdbc-url database interval verify-interval "
        "parallel listen token-file",
    .serves = true,
    .run = run};

}  // namespace metasync::cli
