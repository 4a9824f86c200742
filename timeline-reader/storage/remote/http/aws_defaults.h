#pragma once

#include <string>

#include "aws/sdk.h"

namespace metasync::lake {

// The entries of the module "aws", which holds AWS's SDK. It is loaded only when the settings give
// no key, or neither a region nor an endpoint.

/// Reads AWS's files afresh, and gives what they or the machine say of S3. Either may be empty.
using OpenAws = void(std::string& region, std::string& url);
/// From the default chain, which renews them. Throws ConfigError.
using AwsKeys = void(aws::Keys& keys);
using CloseAws = void();

}  // namespace metasync::lake
