#include "aws/sdk.h"

#include <format>
#include <mutex>

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/config/EndpointResolver.h>
#include <aws/core/internal/AWSHttpResourceClient.h>

#include "metasync/errors.h"
#include "metasync/system.h"
#include "metasync/text.h"

namespace metasync::aws {
namespace {

/// There is no log: it would show tokens.
Aws::SDKOptions options() {
  Aws::SDKOptions options;
  options.httpOptions.installSigPipeHandler = true;
  options.httpOptions.compliantRfc3986Encoding = true;
  options.ioOptions.clientBootstrap_create_fn = [] {
    Aws::Crt::Io::EventLoopGroup one_thread(1);
    Aws::Crt::Io::DefaultHostResolver resolver(one_thread, /*maxHosts=*/8, /*maxTTL=*/30);
    auto bootstrap = std::make_shared<Aws::Crt::Io::ClientBootstrap>(one_thread, resolver);
    bootstrap->EnableBlockingShutdown();
    return bootstrap;
  };
  return options;
}

}  // namespace

std::shared_ptr<const Sdk> Sdk::shared() {
  static std::mutex mutex;
  static std::weak_ptr<const Sdk> running;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Sdk> sdk = running.lock();
  if (!sdk) {
    running = sdk = std::make_shared<const Sdk>();
  }
  return sdk;
}

Sdk::Sdk() {
  Aws::InitAPI(options());
  chain_ = std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
  profile_ = Aws::Auth::GetConfigProfileName();
}

Sdk::~Sdk() {
  chain_.reset();
  Aws::ShutdownAPI(options());
}

Keys Sdk::keys() const {
  // The chain would go on to the machine's role, which may be another account's.
  if (!variable("AWS_PROFILE").empty() && variable("AWS_ACCESS_KEY_ID").empty() &&
      !Aws::Config::HasCachedConfigProfile(profile_) &&
      !Aws::Config::HasCachedCredentialsProfile(profile_)) {
    throw ConfigError(std::format(
        "AWS_PROFILE: neither AWS's config file nor its credentials file has the profile {:?}. "
        "Name another, or unset it.",
        profile_));
  }
  const Aws::Auth::AWSCredentials found = chain_->GetAWSCredentials();
  return {found.GetAWSAccessKeyId(), found.GetAWSSecretKey(), found.GetSessionToken()};
}

// The SDK's own search ends at us-east-1, where a sync would make a catalog that nobody reads.
std::string Sdk::region() const {
  for (const std::string& given : {variable("AWS_REGION"), variable("AWS_DEFAULT_REGION"),
                                   Aws::Config::GetCachedConfigValue(profile_, "region")}) {
    if (!given.empty()) {
      return given;
    }
  }
  const auto instance = Aws::Internal::GetEC2MetadataClient();
  const bool may_ask = !text::equal_ignoring_case(variable("AWS_EC2_METADATA_DISABLED"), "true");
  return instance && may_ask ? instance->GetCurrentRegion() : "";
}

std::string Sdk::url_of(const std::string& service) const {
  return Aws::Config::EndpointResolver::EndpointSource(service, profile_);
}

std::string variable(const char* name) { return std::string(text::trim(process_variable(name))); }

}  // namespace metasync::aws
