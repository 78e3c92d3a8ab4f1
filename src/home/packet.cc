#include "home/packet.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace trailgate {
namespace {

// A packet must fit the socket's buffer, so a longer text travels as an attached file in memory.
constexpr std::size_t kMaxInlineBytes = std::size_t{16} << 10U;
constexpr off_t kMaxAttachedBytes = off_t{256} << 20U;

struct alignas(cmsghdr) Attachment {
  std::array<char, CMSG_SPACE(sizeof(int))> bytes = {};
};

msghdr MessageOf(iovec& body, Attachment& attachment) {
  return {.msg_iov = &body,
          .msg_iovlen = 1,
          .msg_control = attachment.bytes.data(),
          .msg_controllen = attachment.bytes.size()};
}

bool SendAttached(const Descriptor& peer, std::string_view text) {
  const Descriptor file(memfd_create("reply", MFD_CLOEXEC));
  const int fd = file.Get();
  if (write(fd, text.data(), text.size()) != std::ssize(text)) {
    return false;
  }
  char empty_line = '\n';
  iovec body = {&empty_line, 1};
  Attachment attachment;
  const msghdr message = MessageOf(body, attachment);
  cmsghdr* const header = CMSG_FIRSTHDR(&message);
  *header = {.cmsg_len = CMSG_LEN(sizeof(fd)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &fd, sizeof(fd));
  return sendmsg(peer.Get(), &message, MSG_NOSIGNAL) >= 0;
}

std::string ReadAttached(const cmsghdr& header) {
  int fd = -1;
  std::memcpy(&fd, CMSG_DATA(&header), sizeof(fd));
  const Descriptor file(fd);
  const off_t size = lseek(fd, 0, SEEK_END);
  if (size < 0 || size > kMaxAttachedBytes) {
    return "";
  }
  std::string text(static_cast<std::size_t>(size), '\0');
  return pread(fd, text.data(), text.size(), 0) == size ? text : "";
}

}  // namespace

bool SendPacket(const Descriptor& peer, std::string_view text) {
  if (text.size() >= kMaxInlineBytes) {
    return SendAttached(peer, text);
  }
  const std::string line = std::string(text) + '\n';
  return send(peer.Get(), line.data(), line.size(), MSG_NOSIGNAL) >= 0;
}

std::optional<std::string> ReceivePacket(const Descriptor& peer) {
  std::string line(kMaxInlineBytes, '\0');
  iovec body = {line.data(), line.size()};
  Attachment attachment;
  msghdr message = MessageOf(body, attachment);
  const ssize_t size = recvmsg(peer.Get(), &message, MSG_CMSG_CLOEXEC);
  if (size < 0 && errno == EAGAIN) {
    return std::nullopt;
  }
  if (size <= 0) {
    return "";
  }
  const cmsghdr* const header = CMSG_FIRSTHDR(&message);
  if (header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    return ReadAttached(*header);
  }
  line.resize(static_cast<std::size_t>(size));
  if (line.back() == '\n') {
    line.pop_back();
  }
  return (message.msg_flags & MSG_TRUNC) == 0 ? line : "";
}

}  // namespace trailgate
