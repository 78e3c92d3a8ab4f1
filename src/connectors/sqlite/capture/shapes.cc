#include "connectors/sqlite/capture/shapes.h"

#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/trigger_sql.h"

namespace trailgate::sqlite {

std::vector<Shape> LoadShapes(const Database& database) {
  std::vector<Shape> shapes;
  if (!ChangeLog(database).Exists()) {
    return shapes;
  }
  Statement rows(
      database,
      "SELECT s.id, s.name, state, complete_after, lacks_rows, void_after, c.name, type, "
      "strict, in_key FROM trailgate_shape s JOIN trailgate_column c ON c.shape = s.id "
      "ORDER BY s.id, position");
  while (rows.Next()) {
    if (shapes.empty() || shapes.back().id != rows.Integer(0)) {
      shapes.push_back({.id = rows.Integer(0),
                        .name = rows.Text(1),
                        .state = static_cast<Shape::State>(rows.Integer(2)),
                        .complete_after = rows.Integer(3),
                        .lacks_rows = rows.Integer(4) != 0,
                        .void_after = rows.Integer(5)});
    }
    shapes.back().columns.push_back(
        {rows.Text(6), rows.Text(7), rows.Integer(8) != 0, rows.Integer(9) != 0});
  }
  return shapes;
}

std::map<std::string, Shape> LatestShapes(const Database& database) {
  std::map<std::string, Shape> latest;
  for (const Shape& shape : LoadShapes(database)) {
    latest[shape.name] = shape;
  }
  return latest;
}

void SaveShape(const Database& database, const Shape& shape) {
  database.Execute(
      "REPLACE INTO trailgate_shape VALUES (?, ?, ?, ?, ?, ?)",
      {shape.id, shape.name, static_cast<std::int64_t>(shape.state), shape.complete_after,
       static_cast<std::int64_t>(shape.lacks_rows), shape.void_after});
  Statement insert(database, "INSERT OR IGNORE INTO trailgate_column VALUES (?, ?, ?, ?, ?, ?)");
  std::int64_t position = 0;
  for (const LoggedColumn& column : shape.columns) {
    insert.Run(std::to_array<SqlValue>({shape.id, ++position, column.name, column.declared_type,
                                        static_cast<std::int64_t>(column.strict),
                                        static_cast<std::int64_t>(column.in_key)}));
  }
}

void RetireShape(const Database& database, Shape shape, Shape::State state) {
  for (const std::string_view role : kTriggerRoles) {
    database.Execute("DROP TRIGGER IF EXISTS " + TriggerName(shape.id, role));
  }
  shape.state = state;
  SaveShape(database, shape);
}

}  // namespace trailgate::sqlite
