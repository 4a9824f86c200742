#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/errors.h"
#include "sql/mysql/url.h"

namespace metasync::catalog::mysql {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

TEST(MySqlUrl, IsReadAsHiveSiteHasIt) {
  const Options options = connection_options(
      {.jdbc_url = " JDBC:MySQL://a,[::1]:7/hive?createDatabaseIfNotExist=true&amp;User=u%40x"
                   "&amp;characterEncoding=UTF-8&amp;trustCertificateKeyStoreUrl=file:/t.jks",
       .user = "flag",
       .password = "p"});
  EXPECT_EQ(options.server.authority(), "a:3306");
  EXPECT_EQ(options.database + " " + options.user + " " + options.password, "hive u@x p");
  EXPECT_EQ(options.stores.trust_store, "/t.jks");
}

TEST(MySqlUrl, GivesTheTlsOfItsOwnDriver) {
  using enum SslMode;
  const std::vector<std::pair<std::string, SslMode>> cases{
      {"mysql://a/d", preferred},
      {"mysql://a/d?useSSL=false", disabled},
      {"mysql://a/d?useSSL=true", required},
      {"mysql://a/d?useSSL=true&verifyServerCertificate=true", verify_ca},
      {"mysql://a/d?trustCertificateKeyStoreUrl=/t", verify_ca},
      {"mysql://a/d?sslMode=Verify_Identity&useSSL=false", verify_identity},
      {"mariadb://a/d?useSsl=true", verify_identity},
      {"mariadb://a/d?useSsl=true&trustServerCertificate=true", required},
      {"mariadb://a/d?sslMode=verify-ca", verify_ca}};
  for (const auto& [url, mode] : cases) {
    EXPECT_EQ(connection_options({.jdbc_url = "jdbc:" + url}).ssl_mode, mode) << url;
  }
  EXPECT_EQ(connection_options({.jdbc_url = "mysql://a/d?useSSL=false", .security = {.tls = true}})
                .ssl_mode,
            verify_identity);
}

TEST(MySqlUrl, IsRefusedByNameAndShowsNoPassword) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a/d?sslMod=REQUIRED&password=secret", "about TLS"},
      {"a/d?sslMode=secret", "sslMode is none"},
      {"a/d?useSSL=secret", "neither true nor false"},
      {"a/d;password=secret", "runs on"},
      {"a/d?user=u;password=secret", "runs on"},
      {"u:secret@a:0/d", "no valid port"},
      {"u:secret@a", "no database"}};
  for (const auto& [rest, message] : cases) {
    const Endpoint endpoint{.jdbc_url = "jdbc:mysql://" + rest};
    EXPECT_THAT([&] { std::ignore = connection_options(endpoint); },
                ThrowsMessage<ConfigError>(AllOf(HasSubstr(message), Not(HasSubstr("secret")))));
  }
}

}  // namespace
}  // namespace metasync::catalog::mysql
