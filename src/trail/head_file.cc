#include "trail/head_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/stop.h"
#include "trail/encoding.h"
#include "trail/envelope.h"

namespace trailgate::trail {
namespace {

constexpr std::string_view kHeadMagic = "TGTHEAD\n";

// A read may overlap the writer's write, and the writer may be descheduled in the middle of it.
constexpr int kReadAttempts = 10;

std::optional<Head> ReadHeadOnce(const File& file) try {
  const std::string envelope = ReadEnvelope(file);
  const std::optional<std::string_view> body = BodyOf(envelope, kHeadMagic);
  if (!body) {
    return std::nullopt;
  }
  ByteReader in(*body);
  Head head;
  head.trail_id = in.String();
  head.end.sequence = in.Fixed<std::uint32_t>();
  head.end.offset = in.Fixed<std::uint64_t>();
  in.SkipTaggedFields();
  return head;
} catch (const Error& error) {
  throw Error(error.Code(), fmt::format("{}: {}", file.Path().native(), error.Cause()),
              error.Remedy());
}

}  // namespace

std::filesystem::path HeadPath(const std::filesystem::path& prefix) {
  return prefix.native() + ".head";
}

std::optional<Head> ReadHead(const std::filesystem::path& prefix) {
  const std::filesystem::path path = HeadPath(prefix);
  if (!PathExists(path)) {
    return std::nullopt;
  }
  const File file(path, O_RDONLY);
  for (int attempt = 0; attempt < kReadAttempts; ++attempt) {
    if (std::optional<Head> head = ReadHeadOnce(file)) {
      return head;
    }
    if (file.Size() == 0) {
      return std::nullopt;
    }
    Sleep(Milliseconds((1 << attempt) / 2));
  }
  throw Error(ErrorCode::kDamaged, fmt::format("{} is damaged", path.native()),
              "restart the trail's Extract, which rebuilds it; if there is none, remove the file");
}

// The size never changes, so a power cut leaves one whole head or another.
void PublishHead(const File& file, const Head& head) {
  const std::string body = Encode([&](auto& out) {
    PutString(out, head.trail_id);
    out.Fixed(head.end.sequence);
    out.Fixed(head.end.offset);
  });
  file.WriteAt(0, MakeEnvelope(kHeadMagic, body));
}

}  // namespace trailgate::trail
