#include "copy/feed_advisor.h"

#include <algorithm>

#include "connectors/open.h"
#include "copy/row_evidence.h"
#include "model/ddl.h"

namespace trailgate {
namespace {

// Whether the trail's tables and columns are sure to be the source's of the same names.
bool KeepsNames(const Feed& feed) {
  const auto renames = [](const TableRule& rule) { return rule.target || rule.column_map; };
  return std::ranges::none_of(feed.upstream, [&](const Stage& stage) {
    return std::ranges::any_of(stage.settings.rules, renames);
  });
}

class FeedAdvisor final : public DriftAdvisor {
 public:
  FeedAdvisor(Stage replicat, std::optional<Feed> feed)
      : replicat_(std::move(replicat)), feed_(std::move(feed)) {}

  bool KnowsSource() override { return KnownFeed() != nullptr; }

  bool CapturesDdl() override {
    const Feed* const feed = KnownFeed();
    return feed != nullptr && SelectionOf(*feed).ddl;
  }

  OldRows AskSource(const NewColumn& column) override {
    const Feed* const feed = KnownFeed();
    return feed != nullptr && KeepsNames(*feed)
               ? OpenCaptureSetup(feed->source, silent_)->OldRowsOf(column)
               : OldRows();
  }

  Dialect DialectOf(const TableName& table) override try {
    const Feed* const feed = KnownFeed();
    return feed == nullptr ? Dialect{}
                           : OpenDefinitionReader(feed->source)->Define({&table, 1}).at(0)->dialect;
  } catch (const Error& error) {
    if (error.IsInterruption()) {
      throw;
    }
    return {};  // it has another name by now, or had one all along
  }

  OldRows AskTarget(const NewColumn& column) override {
    return OpenCaptureSetup(replicat_.settings.database, silent_)->OldRowsOf(column);
  }

  RowEvidence CompareRows(const RowQuestion& question) override {
    const Feed* const feed = KnownFeed();
    return CompareOldRows(question, feed != nullptr && KeepsNames(*feed) ? &feed->source : nullptr,
                          replicat_.settings.database);
  }

  OldRows ReadTarget(const TableName& table, const TargetColumn& column) override {
    return ReadOldRows(replicat_.settings.database, table, column);
  }

  bool TargetMayHold(const TableName& table, const TargetColumn& column,
                     std::string_view label) override {
    return MayHoldLabel(replicat_.settings.database, table, column, label);
  }

  bool SourceMayHold(const TableName& table, const Column& column,
                     std::string_view label) override {
    const Feed* const feed = KnownFeed();
    return feed == nullptr || !KeepsNames(*feed) ||
           MayHoldLabel(feed->source, table, {.name = column.name, .type = column.type}, label);
  }

  bool CrossesEngines(const TablePair& pair) override {
    const Dialect source = DialectOf(pair.source);
    return source != Dialect{} && source != OpenDefinitionReader(replicat_.settings.database)
                                                ->Define({&pair.target, 1})
                                                .at(0)
                                                ->dialect;
  }

  WritesToSource CompareTargetWith(const DdlSource& source) override {
    if (source.identity.empty()) {
      return WritesToSource::kNo;
    }
    if (!target_) {
      target_ = ReadProfile(replicat_.settings.database);
    }
    if (target_->identity == source.identity) {
      return WritesToSource::kYes;
    }
    // A server may have another identity after a restart.
    if (!present_source_) {
      present_source_ = PresentSourceIdentity();
    }
    const bool is_source_now = *present_source_ == target_->identity;
    const bool keeps_its_log = std::ranges::count(target_->registrations, source.registration) != 0;
    if (is_source_now && keeps_its_log) {
      return WritesToSource::kYes;
    }
    return is_source_now || keeps_its_log ? WritesToSource::kLikely : WritesToSource::kNo;
  }

 private:
  // Empty if it cannot be asked, as it could be if it were the target.
  std::string PresentSourceIdentity() try {
    const Feed* const feed = KnownFeed();
    return feed == nullptr ? "" : ReadProfile(feed->source).identity;
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      throw;
    }
    return "";
  }

  const Feed* KnownFeed() {
    if (!feed_ && StartsAtDatabase(StagesWriting(replicat_.group.trail))) {
      feed_ = FeedOf(replicat_, std::nullopt);
    }
    return feed_ ? &*feed_ : nullptr;
  }

  Stage replicat_;
  std::optional<Feed> feed_;
  std::optional<DatabaseProfile> target_;
  std::optional<std::string> present_source_;
  SilentLog silent_;
};

}  // namespace

std::unique_ptr<DriftAdvisor> MakeAdvisor(Stage replicat) {
  return std::make_unique<FeedAdvisor>(std::move(replicat), std::nullopt);
}

std::unique_ptr<DriftAdvisor> MakeAdvisor(const Feed& feed) {
  return std::make_unique<FeedAdvisor>(feed.replicat, feed);
}

}  // namespace trailgate
