// The module "aws": the default credentials for S3.

#include <mutex>

#include "metasync/module.h"
#include "storage/remote/http/aws_defaults.h"

namespace metasync::lake {
namespace {

struct Running {
  std::mutex mutex;
  std::shared_ptr<const aws::Sdk> sdk;
};

Running& running() {
  static Running& instance = *new Running;  // At exit it is too late to shut the SDK down.
  return instance;
}

}  // namespace

METASYNC_MODULE_ENTRY void metasync_open_aws(std::string& region, std::string& url) {
  const std::scoped_lock lock(running().mutex);
  running().sdk = std::make_shared<const aws::Sdk>();
  region = running().sdk->region();
  url = running().sdk->url_of("s3");
}

METASYNC_MODULE_ENTRY void metasync_aws_keys(aws::Keys& keys) {
  const std::scoped_lock lock(running().mutex);
  keys = running().sdk ? running().sdk->keys() : aws::Keys();
}

METASYNC_MODULE_ENTRY void metasync_close_aws() {
  const std::scoped_lock lock(running().mutex);
  running().sdk.reset();
}

static_assert(std::is_same_v<decltype(metasync_open_aws), OpenAws>);
static_assert(std::is_same_v<decltype(metasync_aws_keys), AwsKeys>);
static_assert(std::is_same_v<decltype(metasync_close_aws), CloseAws>);

}  // namespace metasync::lake
