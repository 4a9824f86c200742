#pragma once

#include <stdexcept>

// Errors cross module boundaries, so their type information must be visible.
#pragma GCC visibility push(default)

namespace metasync {

/// The base of every error of ours. `what()` gives the place, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The command line or a config file is wrong.
class ConfigError : public Error {
 public:
  using Error::Error;
};

/// A table can't be read, or makes no sense.
class LakeError : public Error {
 public:
  using Error::Error;
};

/// A writer changed the table while it was being read. A new snapshot may succeed.
class LakeChanged : public LakeError {
 public:
  using LakeError::LakeError;
};

/// A catalog call failed. Unless it is an OutcomeUnknown, the call changed nothing.
class CatalogError : public Error {
 public:
  using Error::Error;
};

/// The catalog could not be reached, retries and failover included.
class CatalogUnavailable : public CatalogError {
 public:
  using CatalogError::CatalogError;
};

/// The catalog understood the change and will not make it, such as an incompatible column type.
class CatalogRefusal : public CatalogError {
 public:
  using CatalogError::CatalogError;
};

/// Someone else changed the catalog since it was read. Read it again and replan.
class CatalogConflict : public CatalogError {
 public:
  using CatalogError::CatalogError;
};

/// A write was sent and no answer came: it may have been applied, or may yet be.
/// Read the catalog again and replan; never just resend.
class OutcomeUnknown : public CatalogError {
 public:
  using CatalogError::CatalogError;
};

}  // namespace metasync

#pragma GCC visibility pop
