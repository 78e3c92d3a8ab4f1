#include "connectors/postgres/snapshot/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace trailgate::postgres {
namespace {

std::string PageRangeSql(std::uint64_t first_page, std::uint64_t end_page) {
  if (end_page != 0) {
    return fmt::format("WHERE ctid >= '({},0)' AND ctid < '({},0)'", first_page, end_page);
  }
  return first_page == 0 ? "" : fmt::format("WHERE ctid >= '({},0)'", first_page);
}

}  // namespace

std::vector<std::string> SplitIntoParts(const TableStorage& table, std::size_t count,
                                        bool by_pages) {
  std::uint64_t all_pages = 0;
  for (const TableStorage::Heap& heap : table.heaps) {
    all_pages += heap.pages;
  }
  if (count <= 1 || all_pages <= 1 || !table.heaps_are_readable) {
    return {""};
  }
  const std::uint64_t share = (all_pages + count - 1) / count;
  std::vector<std::string> parts(1);
  std::uint64_t room = share;
  for (const TableStorage::Heap& heap : table.heaps) {
    std::uint64_t first_page = 0;
    do {
      if (room == 0 && heap.pages > 0) {
        parts.emplace_back();
        room = share;
      }
      const std::uint64_t left = heap.pages - first_page;
      const std::uint64_t taken = by_pages ? std::min(left, room) : left;
      parts.back() +=
          fmt::format("{} {} {} ", heap.id, first_page, taken == left ? 0 : first_page + taken);
      first_page += taken;
      room -= std::min(taken, room);
    } while (first_page < heap.pages);
  }
  return parts.size() == 1 ? std::vector<std::string>{""} : parts;
}

std::string SelectSql(const TableStorage& table, const TableRead& read, std::string_view outputs) {
  // The newline ends any comment in the predicate.
  const auto select = [&](const std::string& from) {
    return fmt::format("(SELECT {} FROM {} {}\n)", outputs, from, read.predicate);
  };
  if (read.part.empty()) {
    return select((table.partitioned ? "" : "ONLY ") + Identifier(table.name));
  }
  std::string sql;
  std::istringstream pieces(read.part);
  Oid id = 0;
  std::uint64_t first_page = 0;
  std::uint64_t end_page = 0;
  while (pieces >> id >> first_page >> end_page) {
    const auto heap = std::ranges::find(table.heaps, id, &TableStorage::Heap::id);
    if (heap == table.heaps.end() || !table.heaps_are_readable) {
      throw SnapshotTooOld(
          fmt::format("the partitions of table {} have been altered since the "
                      "snapshot was taken",
                      ToString(table.name)));
    }
    sql += sql.empty() ? "" : " UNION ALL ";
    sql += select(fmt::format("(SELECT * FROM ONLY {} {}) AS {}", Identifier(heap->name),
                              PageRangeSql(first_page, end_page), Identifier(table.name.name)));
  }
  return sql;
}

}  // namespace trailgate::postgres
