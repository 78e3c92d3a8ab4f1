#include "remote/remote_store.h"

#include <stdexcept>

#include "remote/delivery.h"

namespace trailgate {
namespace {

class DeliveringStore final : public RemoteStore {
 public:
  DeliveringStore(RemoteHost host, RemoteStoreOptions options)
      : host_(std::move(host)), options_(std::move(options)) {}

  // Frames of an abandoned transaction may still be on their way, so nothing old is reused.
  std::optional<StoredEnd> Recover() override {
    delivery_.reset();
    auto delivery = std::make_unique<remote::Delivery>(host_);
    std::optional<StoredEnd> end = delivery->Open(options_);
    delivery_ = std::move(delivery);
    return end;
  }

  void StartFile(std::string_view header) override { Connected().StartFile(header); }
  void Append(std::string_view block) override { Connected().Append(block); }
  void Sync() override { Connected().Sync(); }
  bool TaskHasApplied() override { return Connected().TaskHasApplied(); }

 private:
  [[nodiscard]] remote::Delivery& Connected() const {
    if (!delivery_) {
      throw std::logic_error("a remote trail was written before it was recovered");
    }
    return *delivery_;
  }

  RemoteHost host_;
  RemoteStoreOptions options_;
  std::unique_ptr<remote::Delivery> delivery_;
};

}  // namespace

std::unique_ptr<RemoteStore> OpenRemoteStore(const RemoteHost& host, RemoteStoreOptions options) {
  return std::make_unique<DeliveringStore>(host, std::move(options));
}

}  // namespace trailgate
