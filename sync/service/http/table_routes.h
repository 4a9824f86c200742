#pragma once

#include <string>
#include <string_view>

#include "service/http/routes.h"
#include "service/service.h"

/// The routes below /v1/tables/{id}.
namespace metasync::service {

struct TableCall {
  Service& service;
  TableStatus table;  // When the call came.
  Request request;
};

struct TableRoute {
  std::string_view name;  // What follows the id.
  bool writes = false;
  /// Throws ConfigError for a bad parameter.
  Reply (*reply)(const TableCall&) = nullptr;
};

/// Null if there is none.
[[nodiscard]] const TableRoute* find_table_route(std::string_view name);

/// `key` is a table's id, or a name as `database.table`.
[[nodiscard]] Reply answer(const TableRoute& route, Service& service, const std::string& key,
                           const Request& request);

[[nodiscard]] Reply wait_for_commit(const TableCall& call);

}  // namespace metasync::service
