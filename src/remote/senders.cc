#include "remote/senders.h"

#include <fmt/core.h>

#include <algorithm>

namespace trailgate::remote {
namespace {

constexpr std::size_t kMostSenders = 200;
// A sender that is alive speaks at least once a second.
constexpr std::chrono::seconds kTimeToShowLife{3};
constexpr std::chrono::seconds kTimeToLeave{10};
constexpr Milliseconds kSeatPoll{2};

}  // namespace

Senders::Seat::Seat(Senders& senders, std::shared_ptr<const Sender> sender)
    : senders_(senders), sender_(std::move(sender)) {
  while (const std::shared_ptr<const Sender> incumbent = senders_.TrySeat(sender_)) {
    // Within one instance the group's lock allows one process, so the earlier connection is dead.
    if (incumbent->owner != sender_->owner || incumbent->instance != sender_->instance) {
      senders_.RequireQuiet(incumbent);
    }
    senders_.Unseat(incumbent);
  }
}

Senders::Seat::~Seat() {
  const std::scoped_lock lock(senders_.mutex_);
  std::erase(senders_.seated_, sender_);
}

std::vector<SenderInfo> Senders::List() const {
  const std::scoped_lock lock(mutex_);
  std::vector<SenderInfo> list;
  list.reserve(seated_.size());
  for (const std::shared_ptr<const Sender>& sender : seated_) {
    list.push_back({sender->stream->Peer(), sender->trail, sender->since, sender->bytes});
  }
  return list;
}

std::shared_ptr<const Sender> Senders::TrySeat(const std::shared_ptr<const Sender>& sender) {
  const std::scoped_lock lock(mutex_);
  const auto incumbent = std::ranges::find(seated_, sender->trail, &Sender::trail);
  if (incumbent == seated_.end() && seated_.size() >= kMostSenders) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("it is receiving {} trails, which is its limit", kMostSenders),
                "send some of them to another home");
  }
  if (sender->claims_trail) {
    ClaimTrail(sender->trail, sender->owner);
  }
  if (incumbent != seated_.end()) {
    return *incumbent;
  }
  seated_.push_back(sender);
  return nullptr;
}

bool Senders::IsSeated(const std::shared_ptr<const Sender>& sender) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::find(seated_, sender) != seated_.end();
}

void Senders::RequireQuiet(const std::shared_ptr<const Sender>& incumbent) const {
  const std::uint64_t frames = incumbent->frames;
  const Deadline limit(kTimeToShowLife);
  while (!limit.Passed() && IsSeated(incumbent)) {
    if (incumbent->frames != frames) {
      throw Error(ErrorCode::kFenced,
                  fmt::format("trail {} is being written by another Extract {}, which is running",
                              incumbent->trail, incumbent->owner.group),
                  "stop any copy of the sending home, and name the trail in only one way");
    }
    Sleep(kSeatPoll);
  }
}

void Senders::Unseat(const std::shared_ptr<const Sender>& incumbent) const {
  {
    // Its stream exists only for as long as it is seated.
    const std::scoped_lock lock(mutex_);
    if (std::ranges::find(seated_, incumbent) != seated_.end()) {
      incumbent->stream->Cut();
    }
  }
  const Deadline limit(kTimeToLeave);
  while (IsSeated(incumbent)) {
    if (limit.Passed()) {
      throw Error(ErrorCode::kUnavailable,
                  fmt::format("an earlier write to trail {} has not ended", incumbent->trail),
                  "check the receiving host's disk");
    }
    Sleep(kSeatPoll);
  }
}

}  // namespace trailgate::remote
