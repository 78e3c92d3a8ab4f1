#include "connectors/kafka/trail/download.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <utility>

#include "base/file.h"
#include "base/random_id.h"
#include "connectors/kafka/trail/search.h"
#include "home/layout.h"

namespace trailgate::kafka {
namespace {

constexpr std::uint64_t kGulpBytes = std::uint64_t{1} << 20U;

trail::TrailFile NewScratchFile(const Replay::CurrentFile& original) {
  File file(WithFolder(fmt::format("dirtmp/kafka-{}-{:09}", RandomId(), original.header.sequence)),
            O_RDWR | O_CREAT | O_EXCL);
  RemoveFile(file.Path());
  file.WriteAt(0, original.header_bytes);
  return trail::TrailFile(std::move(file));
}

}  // namespace

Download::Download(const Url& url, trail::ReadContext& context)
    : context_(context), partition_(url) {}

bool Download::Open(std::uint32_t sequence) {
  cursor_.reset();
  limit_ = 0;
  has_next_file_ = false;
  Replay& replay = replay_.emplace(ReplayFromFile(partition_, sequence));
  const std::int64_t end = partition_.KnownEnd();
  while (replay.File() == nullptr || replay.File()->header.sequence != sequence) {
    if (partition_.Next() >= end) {
      return false;
    }
    ReplayUpTo(partition_, partition_.Next() + 1, replay);
  }
  has_next_file_ = true;
  return EnterNextFile();
}

bool Download::Extend() {
  const std::uint64_t before = limit_;
  try {
    const std::int64_t end = partition_.KnownEnd();
    while (replay_ && !failure_ && !has_next_file_ && limit_ < before + kGulpBytes) {
      const bool is_owed = limit_ == before && partition_.Next() < end;
      if (!is_owed && !partition_.HasMessage()) {
        break;
      }
      TakeMessage(*replay_);
    }
  } catch (const Error& error) {
    failure_ = error;
  }
  if (failure_ && limit_ == before) {
    throw Error(*failure_);
  }
  return limit_ > before;
}

bool Download::EnterNextFile() {
  if (!std::exchange(has_next_file_, false) || !replay_) {
    return false;
  }
  cursor_ = std::make_unique<trail::FileCursor>(NewScratchFile(*replay_->File()), context_);
  limit_ = cursor_->Offset();
  return true;
}

void Download::TakeMessage(Replay& replay) {
  const std::optional<TrailMessage> message = partition_.Take();
  if (!message || !replay.Take(*message, partition_.Next() - 1)) {
    return;
  }
  if (message->kind == TrailMessage::Kind::kHeader) {
    has_next_file_ = true;
    return;
  }
  const Replay::CurrentFile& file = *replay.File();
  cursor_->Source().WriteAt(file.size - message->bytes.size(), message->bytes);
  limit_ = file.boundary;
}

}  // namespace trailgate::kafka
