#include "connectors/mysql/session/prepared.h"

#include <new>

#include "connectors/mysql/session/bindings.h"

namespace trailgate::mysql {

Prepared::Prepared(Connection& connection)
    : connection_(connection), statement_(mysql_stmt_init(connection.Raw())) {
  if (statement_ == nullptr) {
    throw std::bad_alloc();
  }
}

std::optional<Failure> Prepared::Prepare(const std::string& sql) {
  std::optional<Failure> failure =
      Attempt([&] { return mysql_stmt_prepare(statement_, sql.data(), sql.size()) == 0; });
  if (!failure) {
    for (const MYSQL_FIELD& field : Fields()) {
      columns_.push_back({.name = field.name, .type = TypeOfField(field)});
    }
  }
  return failure;
}

std::optional<Failure> Prepared::Run(std::span<const Argument> arguments, const RowTaker& take) {
  std::vector<BoundParameter> parameters(arguments.size());
  std::vector<MYSQL_BIND> binds(arguments.size());
  for (std::size_t place = 0; place < binds.size(); ++place) {
    binds[place] = parameters[place].Bind(arguments[place].value, arguments[place].type);
  }
  std::optional<Failure> failure = Attempt([&] {
    return mysql_stmt_bind_param(statement_, binds.data()) == 0 &&
           mysql_stmt_execute(statement_) == 0;
  });
  if (!failure && !columns_.empty() && Fields().size() != columns_.size()) {
    throw Error(ErrorCode::kUnavailable, "a table that a SQLEXEC reads has been altered");
  }
  while (!failure) {
    if (!Fields().empty()) {
      const bool is_wanted =
          !columns_.empty() || (connection_.Raw()->server_status & SERVER_PS_OUT_PARAMS) != 0;
      failure = Fetch(is_wanted ? &take : nullptr);
    }
    if (failure || mysql_stmt_more_results(statement_) == 0) {
      break;
    }
    failure = Attempt([&] { return mysql_stmt_next_result(statement_) == 0; });
  }
  return failure;
}

std::optional<Failure> Prepared::Attempt(const std::function<bool()>& call) {
  if (connection_.Call(call)) {
    return std::nullopt;
  }
  Failure failure = MakeFailure(mysql_stmt_errno(statement_), mysql_stmt_sqlstate(statement_),
                                mysql_stmt_error(statement_));
  if (failure.IsTransient()) {
    throw failure.ToError();
  }
  return failure;
}

std::optional<Failure> Prepared::Fetch(const RowTaker* take) {
  const std::span<const MYSQL_FIELD> fields = Fields();
  std::vector<BoundResult> results(fields.size());
  std::vector<MYSQL_BIND> binds(fields.size());
  std::vector<Value> row(fields.size());
  for (std::size_t place = 0; place < binds.size(); ++place) {
    const bool is_declared = outputs_.size() == fields.size();
    const ColumnType type = is_declared ? outputs_[place].type : TypeOfField(fields[place]);
    binds[place] = results[place].Bind(fields[place], type.logical);
  }
  mysql_stmt_bind_result(statement_, binds.data());
  while (true) {
    int status = 0;
    std::optional<Failure> failure = Attempt([&] {
      status = mysql_stmt_fetch(statement_);
      return status != 1;
    });
    if (failure || status == MYSQL_NO_DATA) {
      return failure;
    }
    if (take != nullptr) {
      for (unsigned column = 0; column < row.size(); ++column) {
        row[column] = results[column].Read(statement_, column);
      }
      (*take)(row);
    }
  }
}

std::span<const MYSQL_FIELD> Prepared::Fields() const {
  return {mariadb_stmt_fetch_fields(statement_), mysql_stmt_field_count(statement_)};
}

}  // namespace trailgate::mysql
