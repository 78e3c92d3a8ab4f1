#include "apply/workers.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace trailgate {
namespace {

constexpr std::size_t kUsualWorkers = 4;
constexpr std::size_t kMostWorkers = 64;

// Prepared calls belong to one connection.
bool MakesCallsOnTarget(const TableRule& rule) {
  return !rule.lookups.empty() ||
         (rule.exception_map != nullptr && !rule.exception_map->lookups.empty());
}

// Empty if nothing asks for a number.
std::optional<std::size_t> AskedWorkers(const GroupSettings& settings, const Group& replicat) {
  if (settings.most_workers) {
    return *settings.most_workers;
  }
  std::size_t threads = 0;
  for (const TableRule& rule : settings.rules) {
    threads = std::max<std::size_t>(threads, rule.threading.highest);
  }
  if (threads == 0 && !replicat.is_parallel && !settings.fewest_workers) {
    return std::nullopt;
  }
  threads = threads == 0 ? kUsualWorkers : threads;
  if (replicat.most_threads != 0) {
    threads = std::min<std::size_t>(threads, replicat.most_threads);
  }
  return std::max<std::size_t>(threads, settings.fewest_workers.value_or(1));
}

}  // namespace

Workers WorkersFor(const GroupSettings& settings, const Group* replicat, Log& log) {
  const std::optional<std::size_t> asked =
      replicat == nullptr ? std::nullopt : AskedWorkers(settings, *replicat);
  if (std::ranges::any_of(settings.rules, MakesCallsOnTarget)) {
    if (asked.value_or(1) > 1) {
      log.Warning("Writing on one connection, as a MAP's SQLEXEC must see every earlier change.");
    }
    return {.most = 1, .most_if_distant = 1};
  }
  if (!asked) {
    return replicat == nullptr ? Workers() : Workers{.most_if_distant = kUsualWorkers};
  }
  const std::size_t most = std::min(*asked, kMostWorkers);
  if (most < *asked) {
    log.Warning(fmt::format("A Replicat uses at most {} connections.", kMostWorkers));
  }
  const std::size_t usual_fewest = settings.most_workers ? 2 : kUsualWorkers;
  return {
      .fewest = std::min(most, settings.fewest_workers ? *settings.fewest_workers : usual_fewest),
      .most = most,
      .most_if_distant = most,
      .is_parallel = most > 1,
      .must_see_refusals = std::ranges::any_of(
          settings.rules, [](const TableRule& rule) { return !rule.error_rules.empty(); })};
}

}  // namespace trailgate
