#include "remote/receiver.h"

#include <fmt/core.h>

#include "remote/compression.h"
#include "remote/frames.h"
#include "remote/messages.h"
#include "remote/task_run.h"
#include "trail/load_file.h"

namespace trailgate::remote {
namespace {

// A sender that waits for its backlog to cross a slow link must hear that it is getting through.
constexpr Milliseconds kShowLifeEvery{250};

// One sender's connection, from its kOpen frame on.
class Reception {
 public:
  Reception(TlsStream& stream, const Trust& caller, Log& log)
      : stream_(stream), frames_(stream), caller_(caller), log_(log) {}

  // Ends only by an exception, which releases the trail.
  [[noreturn]] void Run(Senders& senders) {
    const std::optional<LoadOutput> load = ReadOpen();
    const Senders::Seat seat(senders, sender_);
    const std::unique_ptr<TaskRun> task =
        load && !load->task.empty() ? std::make_unique<TaskRun>(load->task) : nullptr;
    if (load) {
      MakeRoomForLoad(sender_->trail, task ? LoadOutput::Existing::kPurge : load->existing,
                      sender_->owner.group);
    }
    const std::unique_ptr<TrailStore> store = OpenLocalStore(sender_->trail);
    if (task) {
      task->Start();
    }
    frames_.Send(FrameType::kOpened, EncodeOpened(store->Recover()));
    log_.Info(fmt::format("Receiving trail {} from Extract {} at {}.", sender_->trail,
                          sender_->owner.group, stream_.Peer()));
    while (true) {
      const Frame frame = frames_.Read();
      ++sender_->frames;
      if (task && frame.type == FrameType::kAskTask) {
        frames_.Send(FrameType::kTaskState, task->HasApplied() ? kTaskHasApplied : "");
      } else {
        Obey(frame, *store);
      }
      if (next_sign_of_life_.Passed()) {
        RequireTrust();
        // Throws if it has failed, which saves sending the rest.
        std::ignore = task && task->HasApplied();
        frames_.Send(FrameType::kAlive);
        next_sign_of_life_ = Deadline(kShowLifeEvery);
      }
    }
  }

  void Refuse(const Error& error) {
    log_.Warning(fmt::format("Stopped receiving {} from {}: {}.", TrailName(), stream_.Peer(),
                             error.Cause()));
    frames_.Send(FrameType::kFailed, EncodeFailure(error));
  }

  void NoteEnd(const Error& error) {
    log_.Info(fmt::format("Stopped receiving {} after {} bytes: {}.", TrailName(),
                          sender_->bytes.load(), error.Cause()));
  }

 private:
  [[nodiscard]] std::string TrailName() const {
    return sender_->trail.empty() ? "a trail" : "trail " + sender_->trail;
  }

  [[nodiscard]] std::optional<LoadOutput> ReadOpen() {
    const Frame frame = frames_.Read();
    const bool is_load = frame.type == FrameType::kOpenLoad;
    if (frame.type != FrameType::kOpen && !is_load) {
      throw UnexpectedFrame(frame.type);
    }
    const OpenMessage open = DecodeOpen(frame.body, is_load);
    const std::string task = open.load.value_or(LoadOutput()).task;
    stream_.AllowSilence(open.timeout);
    sender_->trail = ConfinedTrailPath(task.empty() ? open.trail : SpoolOfTask(task));
    sender_->claims_trail = task.empty();
    sender_->owner = {caller_.fingerprint, open.group};
    sender_->instance = open.instance;
    sender_->stream = &stream_;
    return open.load;
  }

  void Obey(const Frame& frame, TrailStore& store) {
    switch (frame.type) {
      case FrameType::kStartFile:
        RequireTrust();
        store.StartFile(frame.body);
        sender_->bytes += frame.body.size();
        break;
      case FrameType::kPiece:
        Append(frame.body, store);
        break;
      case FrameType::kCompressedPiece:
        Append(decompressor_.Decompress(frame.body), store);
        break;
      case FrameType::kSync:
        RequireTrust();
        store.Sync();
        frames_.Send(FrameType::kSynced);
        break;
      case FrameType::kPing:
        break;
      default:
        throw UnexpectedFrame(frame.type);
    }
  }

  void Append(std::string_view piece, TrailStore& store) {
    store.Append(piece);
    sender_->bytes += piece.size();
  }

  void RequireTrust() const {
    if (!caller_.Holds()) {
      throw Error(ErrorCode::kLoginRefused, fmt::format("peer {} was deleted", caller_.peer_name),
                  "pair the homes again with ADD PEER");
    }
  }

  TlsStream& stream_;
  FrameStream frames_;
  const Trust& caller_;
  Log& log_;
  std::shared_ptr<Sender> sender_ = std::make_shared<Sender>();
  PieceDecompressor decompressor_;
  Deadline next_sign_of_life_;
};

void Receive(const Call& call, Senders& senders, Log& log) {
  if (!call.caller || call.request.upgrade != kTrailProtocol) {
    throw HttpRefusal(HttpStatus::kBadRequest,
                      fmt::format("a trail needs an upgrade to {}", kTrailProtocol));
  }
  WriteResponse(call.stream,
                {.status = HttpStatus::kSwitchingProtocols, .upgrade = call.request.upgrade});
  Reception reception(call.stream, *call.caller, log);
  try {
    reception.Run(senders);
  } catch (const LinkLost& lost) {
    reception.NoteEnd(lost);
    call.stream.Cut();
  } catch (const Error& error) {
    ThrowIfStopRequested();
    reception.Refuse(error);
  }
}

}  // namespace

Route TrailRoute(Senders& senders, Log& log) {
  return {.method = "GET",
          .target = kTrailTarget,
          .program = kSenderProgram,
          .serve = [&senders, &log](const Call& call) { Receive(call, senders, log); }};
}

}  // namespace trailgate::remote
