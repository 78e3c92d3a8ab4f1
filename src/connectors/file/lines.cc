#include "connectors/file/lines.h"

#include <absl/strings/str_split.h>

#include "connectors/publish/encoder.h"

namespace trailgate::files {
namespace {

std::vector<std::string> LinesOf(const publish::Batch& batch) {
  return absl::StrSplit(batch.bytes, '\n', absl::SkipEmpty());
}

class LineEncoder : public publish::Encoder {
 public:
  LineEncoder(const PublishedTable& table, const json::Format& format)
      : Encoder(table, format, "", LinesOf) {}

 private:
  void Add(const PublishedChange& change, std::size_t /*table*/, std::string& out) override {
    if (Debezium() != nullptr && Alters(change, Table().key)) {
      AddLine(AsDelete(change), out);
      AddLine(AsInsert(change), out);
    } else {
      AddLine(change, out);
    }
  }

  void AddLine(const PublishedChange& change, std::string& out) {
    AppendMessage(out, change);
    out += '\n';
  }
};

}  // namespace

std::unique_ptr<ChangeEncoder> MakeLineEncoder(const PublishedTable& table,
                                               const json::Format& format) {
  return std::make_unique<LineEncoder>(table, format);
}

}  // namespace trailgate::files
