#include "remote/tls_stream.h"

#include <gtest/gtest.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <future>

#include "base/file.h"
#include "support/scratch_folder.h"

namespace trailgate::remote {
namespace {

void CountKeyUpdates(int is_sent, int /*version*/, int type, const void* message,
                     std::size_t /*size*/, SSL* /*ssl*/, void* count) {
  if (is_sent == 0 && type == SSL3_RT_HANDSHAKE &&
      *static_cast<const unsigned char*>(message) == SSL3_MT_KEY_UPDATE) {
    ++*static_cast<int*>(count);
  }
}

TEST(TlsStreamTest, ALongLivedLinkChangesItsKeyAndLosesNoByte) {
  const ScratchFolder home;
  const TlsContext context;
  int key_updates = 0;
  SSL_CTX_set_msg_callback(context.Get(), CountKeyUpdates);
  SSL_CTX_set_msg_callback_arg(context.Get(), &key_updates);
  std::array<int, 2> ends = {};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()), 0);
  const Descriptor near(ends[0]);
  const Descriptor far(ends[1]);
  // So that the update of a key has to wait for room.
  const int little_room = 1;
  setsockopt(near.Get(), SOL_SOCKET, SO_SNDBUF, &little_room, sizeof(little_room));
  std::string sent;
  for (int number = 0; sent.size() < 140'000; ++number) {
    sent += std::to_string(number);
  }

  std::future<void> sending = std::async(std::launch::async, [&] {
    TlsStream sender(context, near.Get(), "receiver");
    sender.AllowSilence(std::chrono::minutes(1));
    sender.ShakeHandsAsClient();
    // Each is a record of its own.
    for (const char byte : sent) {
      sender.Write({&byte, 1});
    }
    sender.Flush();
  });
  TlsStream receiver(context, far.Get(), "sender");
  receiver.AllowSilence(std::chrono::minutes(1));
  receiver.ShakeHandsAsServer();
  std::string received(sent.size(), '\0');
  receiver.ReadAll(received);
  sending.get();

  EXPECT_TRUE(received == sent);
  EXPECT_EQ(key_updates, 2);
}

}  // namespace
}  // namespace trailgate::remote
