#include "service/http/access.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/errors.h"
#include "service/event.h"

namespace metasync::service {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Access, BeyondLoopbackTakesASecretOrAFlag) {
  for (const char* host : {"127.0.0.1", "127.8.9.1", "::1", "localhost"}) {
    EXPECT_TRUE(Access({.listen = {host}}).admits("", "")) << host;
  }
  for (const char* host : {"0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example.com"}) {
    for (const char* token : {"", "hudi_write_commit_http_callback"}) {
      const config::HttpSettings settings{.listen = {host}, .token = token};
      EXPECT_THAT([&] { Access{settings}; },
                  ThrowsMessage<ConfigError>(HasSubstr("--allow-anonymous")));
    }
    EXPECT_TRUE(Access({.listen = {host}, .allow_anonymous = true}).admits("", ""));
    EXPECT_FALSE(Access({.listen = {host}, .token = "secret"}).admits("", ""));
  }
}

TEST(Access, TakesTheTokenInEitherHeader) {
  const Access access({.token = "secret"});
  EXPECT_TRUE(access.admits("secret", ""));
  EXPECT_TRUE(access.admits("hudi_write_commit_http_callback", "bearer  secret"));
  for (const char* wrong : {"secre", "secrets", "SECRET", "Bearer", "Bearer ", "Basic secret"}) {
    EXPECT_FALSE(access.admits(wrong, wrong)) << wrong;
  }
}

TEST(Access, AllowsASecondsWorthAtOnce) {
  Access access({.max_rate = 4});
  const auto admitted = [&](Clock::time_point now) {
    int count = 0;
    while (count < 100 && access.is_within_rate(now)) {
      ++count;
    }
    return count;
  };
  const Clock::time_point start = Clock::now();
  EXPECT_EQ(admitted(start), 4);
  EXPECT_EQ(admitted(start + 500ms), 2);
  EXPECT_EQ(admitted(start + 1h), 4);
}

TEST(Event, GivesItsBasePath) {
  const auto path_in = [](const std::string& json) {
    return location_in_event(json).transform(&Location::text).value_or("refused");
  };
  EXPECT_EQ(path_in(R"({"hoodieWriteStat": [{"basePath": "/no"}], "basePath": "s3a://b//t/"})"),
            "s3a://b/t");
  EXPECT_EQ(path_in("\xEF\xBB\xBF{\r\n\"basePath\": \"\\/lake\\/\\u5317\"}"), "/lake/北");
  for (const char* json : {"", "[]", "{}", R"({"basePath": 1})", R"({"basePath": " "})",
                           R"({"basePath": "/t\u0000"})", R"({"basePath": "/t", "cut)"}) {
    EXPECT_EQ(path_in(json), "refused") << json;
  }
  EXPECT_EQ(path_in(R"({"basePath": "/)" + std::string(5000, 't') + "\"}"), "refused");
}

}  // namespace
}  // namespace metasync::service
