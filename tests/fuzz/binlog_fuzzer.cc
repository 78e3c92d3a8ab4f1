// Whatever a server sends, the decoder gives rows or an Error. The first byte says which server it
// is, and each event follows two bytes of length. The seeds have no checksums, which would stop
// nearly every input at the door.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "support/offline_decoder.h"

namespace trailgate::mysql::binlog {
namespace {

void RequireWholeImages(const RecordBatch& batch) {
  for (const Record& record : batch.records) {
    if (const auto* const row = std::get_if<RowRecord>(&record)) {
      const std::size_t width = row->schema->columns.size();
      if (row->before.size() != (row->operation == Operation::kInsert ? 0 : width) ||
          row->after.size() != (row->operation == Operation::kDelete ? 0 : width)) {
        std::abort();
      }
    }
  }
}

// Returns whether it is well formed.
bool DecodeLog(Bytes in) try {
  OfflineDecoder decoder((in.Byte() & 1U) != 0);
  while (!in.AtEnd()) {
    const std::uint64_t size = in.Little(2);
    decoder.Feed(in.Take(std::min<std::uint64_t>(size, in.Rest().size())));
  }
  RequireWholeImages(decoder.batch);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace
}  // namespace trailgate::mysql::binlog

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace binlog = trailgate::mysql::binlog;
  binlog::DecodeLog(binlog::Bytes({reinterpret_cast<const char*>(data), size}));
  return 0;
}
