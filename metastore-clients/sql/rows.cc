#include "sql/rows.h"

#include <algorithm>
#include <format>

#include "metasync/text.h"

namespace metasync::catalog::sql {

Ids distinct(Ids ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  std::erase(ids, 0);
  return ids;
}

void insert_row(Session& session, std::string_view table, std::initializer_list<Field> fields) {
  std::vector<std::string> columns;
  std::vector<std::string> marks;
  std::vector<Value> values;
  for (const Field& field : fields) {
    if (session.schema().has(table, field.column)) {
      values.push_back(field.value);
      columns.push_back(std::format("{:?}", field.column));
      marks.push_back(std::format("${}", values.size()));
    }
  }
  session.db().run(std::format("INSERT INTO {:?} ({}) VALUES ({})", table,
                               text::join(columns, ", "), text::join(marks, ", ")),
                   values, {});
}

PerCopyColumn ids_from(std::string_view column, Id first) {
  return {column, [first](std::int64_t copy) { return first + copy; }};
}

void copy_rows(Session& session, std::string_view table, Id model, std::int64_t count,
               std::initializer_list<PerCopyColumn> varying) {
  std::vector<std::string> names = session.schema().columns_of(table);
  for (const PerCopyColumn& field : std::views::reverse(varying)) {
    std::erase(names, field.column);
    names.emplace(names.begin(), field.column);
  }
  const std::string columns = std::format("{:n}", names);
  std::vector<std::vector<Value>> rows;
  session.db().query(std::format("SELECT {} FROM {:?} WHERE {:?} = $1", columns, table, names[0]),
                     {model}, [&](const Row& row) {
                       std::vector<Value>& values = rows.emplace_back();
                       for (std::size_t i = 0; i < row.fields.size(); ++i) {
                         values.push_back(row.value(i));
                       }
                     });
  if (rows.empty()) {
    return;
  }
  session.db().load(table, columns, [&](const Connection::AddRow& add) {
    for (std::int64_t copy = 0; copy < count; ++copy) {
      for (std::vector<Value>& row : rows) {
        std::ranges::transform(varying, row.begin(),
                               [&](const PerCopyColumn& field) { return field.value(copy); });
        add(row);
      }
    }
  });
}

void delete_rows(Session& session, std::initializer_list<std::string_view> tables,
                 std::string_view column, const Ids& ids) {
  const Value list(ids);
  for (const std::string_view table : tables) {
    if (!ids.empty() && session.schema().has(table)) {
      session.db().execute(std::format("DELETE FROM {:?} WHERE {:?} IN ($1)", table, column),
                           {list});
    }
  }
}

void change_parameters(Session& session, std::string_view table, std::string_view owner_column,
                       Id owner, const Properties& before, const Properties& after) {
  std::vector<std::string> removed;
  std::ranges::set_difference(std::views::keys(before), std::views::keys(after),
                              std::back_inserter(removed));
  Properties changed;
  std::ranges::set_difference(after, before, std::inserter(changed, changed.end()));
  if (!removed.empty()) {
    session.db().execute(std::format(R"(DELETE FROM {:?} WHERE {:?} = $1 AND "PARAM_KEY" IN ($2))",
                                     table, owner_column),
                         {owner, removed});
  }
  if (changed.empty()) {
    return;
  }
  session.dialect().put_parameters(session.db(), table, owner_column, {owner}, changed);
  if (session.dialect().fragments().exactly.empty()) {
    return;
  }
  const std::vector<std::string> stored = session.db().texts(
      std::format(R"(SELECT "PARAM_KEY" FROM {:?} WHERE {:?} = $1)", table, owner_column), {owner});
  for (const std::string& key : std::views::keys(changed)) {
    if (!std::ranges::contains(stored, key)) {
      throw Failure(std::format("the parameter '{}' differs from another only in letter case, "
                                "accents or trailing spaces",
                                key),
                    Failure::Kind::bad_text, false);
    }
  }
}

}  // namespace metasync::catalog::sql
