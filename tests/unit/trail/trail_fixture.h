#pragma once

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"
#include "trail/file_trail.h"

namespace trailgate {

inline constexpr const char* kPrefix = "dirdat/aa";
inline constexpr const char* kHead = "dirdat/aa.head";
inline constexpr const char* kFile0 = "dirdat/aa000000000";
inline constexpr const char* kFile1 = "dirdat/aa000000001";
inline constexpr const char* kFile2 = "dirdat/aa000000002";

inline std::string TestKey(std::string_view name) {
  if (name == "lost") {
    throw Error(ErrorCode::kNotFound, "there is no such key", "copy it");
  }
  return fmt::format("the secret of {}", name);
}

inline std::string Contents(const char* path) {
  return ReadWholeFile(path, SIZE_MAX);
}

inline void Overwrite(const char* path, std::string_view contents) {
  File(path, O_WRONLY | O_CREAT | O_TRUNC).Write(contents);
}

inline std::shared_ptr<TableSchema> MakeSchema(const std::string& name, std::size_t columns) {
  auto schema = std::make_shared<TableSchema>();
  schema->table.name = {"public", name};
  for (std::size_t i = 0; i < columns; ++i) {
    schema->columns.push_back({.name = fmt::format("c{}", i)});
  }
  return schema;
}

// What a reader gave until it had no more, or failed.
struct Reading {
  std::vector<Csn> commits;
  std::vector<TrailPosition> ends;
  std::size_t rows = 0;
  std::optional<ErrorCode> failure;
  std::string message;
};

Reading ReadOn(auto& reader) {
  Reading reading;
  try {
    for (RecordBatch batch; reader.Read(batch);) {
      for (const Record& record : batch.records) {
        reading.rows += std::holds_alternative<RowRecord>(record) ? 1 : 0;
        if (const auto* commit = std::get_if<CommitRecord>(&record)) {
          reading.commits.push_back(commit->csn);
          reading.ends.push_back(commit->trail_end);
        }
      }
    }
  } catch (const Error& error) {
    reading.failure = error.Code();
    reading.message = error.what();
  }
  return reading;
}

inline Reading ReadFrom(const TrailPosition& position = {}, const KeyLookup& keys = TestKey) {
  const auto reader = OpenFileTrailReader(kPrefix, keys);
  reader->Seek(position);
  return ReadOn(*reader);
}

inline auto Gave(const std::vector<Csn>& commits) {
  return testing::AllOf(testing::Field("commits", &Reading::commits, commits),
                        testing::Field("message", &Reading::message, ""));
}

inline auto GaveThenFailed(const std::vector<Csn>& commits, ErrorCode code, const char* text) {
  return testing::AllOf(testing::Field("commits", &Reading::commits, commits),
                        testing::Field("failure", &Reading::failure, code),
                        testing::Field("message", &Reading::message, testing::HasSubstr(text)));
}

class TrailFixture : public testing::Test {
 protected:
  // Returns where the trail ended, or CSN 0 if it was new.
  TrailEnd Restart(std::uint64_t file_bytes = UINT64_MAX, const std::string& writer_id = "ext") {
    writer.reset();
    writer = OpenFileTrailWriter({.prefix = kPrefix,
                                  .writer_id = writer_id,
                                  .first_position = {100, "first"},
                                  .file_bytes = file_bytes,
                                  .keys = TestKey});
    return writer->Recover().value_or(TrailEnd());
  }

  void BeginWithRow(Csn csn, std::size_t text_bytes = 5) const {
    const std::string text(text_bytes, 'x');
    const Value value(text);
    writer->Append(BeginRecord{csn, Timestamp(std::chrono::seconds(csn))});
    writer->Append(RowRecord{.schema = schema.get(), .after = {&value, 1}});
  }

  void Commit(Csn csn) const { writer->Append(CommitRecord{csn, fmt::format("after {}", csn)}); }

  // Each transaction gets a block of its own.
  void WriteSynced(const std::vector<Csn>& csns) const {
    for (const Csn csn : csns) {
      BeginWithRow(csn);
      Commit(csn);
      writer->Sync();
    }
  }

  ScratchFolder folder;
  std::shared_ptr<TableSchema> schema = MakeSchema("orders", 1);
  std::unique_ptr<TrailWriter> writer;
};

}  // namespace trailgate
