#include <format>

#include <arrow/filesystem/hdfs.h>
#include <dlfcn.h>

#include "metasync/errors.h"
#include "metasync/safe_text.h"
#include "storage/remote/arrow/arrow_client.h"

namespace metasync::lake {
namespace {

/// Null until Arrow has loaded it.
void* libhdfs() { return dlopen("libhdfs.so.0.0.0", RTLD_LAZY | RTLD_NOLOAD); }

/// Arrow gives only an error number, and most of Java's exceptions have none.
std::string explain() {
  void* library = libhdfs();
  void* symbol = library == nullptr ? nullptr : dlsym(library, "hdfsGetLastExceptionRootCause");
  const char* cause = symbol == nullptr ? nullptr : reinterpret_cast<char* (*)()>(symbol)();
  return cause == nullptr ? "" : cause;
}

}  // namespace

std::unique_ptr<Client> connect_libhdfs(const ClientOptions& client_options) {
  const std::string server = name_node(client_options.authority, client_options.hadoop);
  const SettingWithOrigin user = variable("HADOOP_USER_NAME");
  // Hadoop's client reads a renewed ticket cache by itself.
  ArrowFileSystem client{
      .access = {.store = std::format("HDFS at {:?}", server),
                 .credentials = user ? std::format("the user {:?} or a Kerberos ticket", user.value)
                                     : "this process's user or Kerberos ticket"},
      .renewable = false,
      .explain = explain};
  const auto fail_to_start = [&](std::string_view cause) {
    throw ConfigError(std::format(
        "Cannot start a client for {}: {}. Give the name node's HTTP address in hdfs-site.xml, or "
        "Java in JAVA_HOME, libhdfs.so in "
        "$HADOOP_HOME/lib/native or ARROW_LIBHDFS_DIR, and CLASSPATH=$(hadoop classpath --glob).",
        client.access.store, cause));
  };
  // Without these, libhdfs ends the process.
  if (const std::string jars = variable("CLASSPATH").value;
      !jars.contains('*') && (!jars.contains("hadoop") || !jars.contains("commons-lang"))) {
    fail_to_start("CLASSPATH lacks the jars of Hadoop and commons-lang");
  }
  arrow::fs::HdfsOptions options;
  // With no port of its own, libhdfs takes the URI whole, so it may name an HA service.
  options.ConfigureEndPoint("hdfs://" + server, 0);
  for (const auto& [key, given] : client_options.hadoop) {
    options.ConfigureExtraConf(given.name, given.value);
  }
  const arrow::Status status = arrow::fs::HadoopFileSystem::Make(options).Value(&client.files);
  if (!status.ok()) {
    const Failure failure = failure_of(status, explain());
    if (failure.cause() == Cause::unknown) {
      fail_to_start(redact(failure.what()));
    }
    failure.raise("connect to the name node", client.access);
  }
  return make_client(std::move(client));
}

}  // namespace metasync::lake
