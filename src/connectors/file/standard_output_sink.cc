#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <utility>

#include "connectors/file/lines.h"
#include "connectors/file/sinks.h"
#include "connectors/publish/patience.h"

namespace trailgate::files {
namespace {

constexpr int kRoomPollMs = 100;

struct stat ExamineOutput() {
  struct stat status = {};
  if (fstat(STDOUT_FILENO, &status) != 0) {
    throw SystemError("examine", "standard output");
  }
  return status;
}

// That is where the output of a group in the background goes.
void RefuseNullDevice() {
  const struct stat output = ExamineOutput();
  struct stat nothing = {};
  if (S_ISCHR(output.st_mode) && stat("/dev/null", &nothing) == 0 &&
      output.st_rdev == nothing.st_rdev) {
    throw Error(ErrorCode::kInvalidInput,
                "the target is standard output, which leads nowhere, so the changes would be lost",
                "use `trailgate run GROUP | PROGRAM` in place of START, or name a folder");
  }
}

// Returns whether one of `events` came in time.
bool PollOutput(short events, int timeout_ms) {
  pollfd watched{.fd = STDOUT_FILENO, .events = events};
  if (poll(&watched, 1, timeout_ms) > 0 && (watched.revents & (POLLERR | POLLHUP)) != 0) {
    throw Error(ErrorCode::kIo, "the reader of standard output has ended",
                "run it again; it resumes at the first transaction that was not read in full");
  }
  return watched.revents != 0;
}

// A pipe that has room takes PIPE_BUF bytes without blocking, so a stop is never held up for good.
void WriteOutput(std::string_view bytes, bool is_file) {
  publish::Patience patience;
  while (!bytes.empty()) {
    if (!PollOutput(POLLOUT, kRoomPollMs)) {
      patience.ThrowIfStuckAtStop();
      continue;
    }
    const std::string_view piece = is_file ? bytes : bytes.substr(0, PIPE_BUF);
    const ssize_t count = write(STDOUT_FILENO, piece.data(), piece.size());
    if (count < 0 && errno != EAGAIN) {
      throw SystemError("write", "standard output");
    }
    bytes.remove_prefix(count < 0 ? 0 : static_cast<std::size_t>(count));
    patience.NoteProgress();
  }
}

int BytesInPipe() {
  int count = 0;
  return ioctl(STDOUT_FILENO, FIONREAD, &count) == 0 ? count : 0;
}

// What is still in a pipe is lost with its reader.
void WaitUntilRead() {
  const publish::Patience patience;
  while (BytesInPipe() > 0) {
    patience.ThrowIfStuckAtStop();
    try {
      PollOutput(0, 1);
    } catch (const Error&) {
      if (BytesInPipe() > 0) {
        throw;
      }
    }
  }
}

class StandardOutputSink : public publish::Sink {
 public:
  explicit StandardOutputSink(json::Format format) : format_(std::move(format)) {}

  std::unique_ptr<ChangeEncoder> EncoderFor(const PublishedTable& table) override {
    return MakeLineEncoder(table, format_);
  }

  void Deliver(const publish::Delivery& delivery) override {
    if (!delivery.messages.IsEmpty()) {
      Send(delivery.messages);
    }
    publish::SavedState state(delivery.key);
    delivery.record(state);
    state.Save();
  }

  void Tend(const CheckpointKey& /*key*/, bool is_ending) override {
    if (!is_ending) {
      RefuseNullDevice();
    }
  }

 private:
  static void Send(const publish::Spool& messages) {
    RefuseNullDevice();
    const mode_t mode = ExamineOutput().st_mode;
    const bool is_file = S_ISREG(mode);
    messages.ForEach([&](const publish::Contents& /*contents*/, std::string_view lines) {
      WriteOutput(lines, is_file);
    });
    if (is_file && fdatasync(STDOUT_FILENO) != 0) {
      throw SystemError("sync", "standard output");
    }
    if (S_ISFIFO(mode)) {
      WaitUntilRead();
    }
  }

  json::Format format_;
};

}  // namespace

std::unique_ptr<publish::Sink> MakeStandardOutputSink(json::Format format) {
  return std::make_unique<StandardOutputSink>(std::move(format));
}

}  // namespace trailgate::files
