#include "sim/properties/owner_release/claims.hpp"

namespace locklab::properties {
namespace {

/// No client's command removes, overwrites or changes the expiry of another live client's record.
class OwnerRelease final : public Monitor {
 public:
  using Kind = TraceEvent::Kind;

  explicit OwnerRelease(const MonitorContext& context)
      : Monitor(context, {Kind::KeyChanging, Kind::Written, Kind::KeyExpiring, Kind::ClockRead, Kind::WorkEnded,
                          Kind::Aborted, Kind::RoundEnded}),
        claimants_{context} {}

  void begin() override { claimants_.deadlines.clear(); }

  void observe(const TraceEvent& event) override {
    switch (event.kind) {
      case Kind::KeyChanging: return on_change(event);
      case Kind::Written:
        if (theft_) violate(*std::exchange(theft_, std::nullopt));
        return;
      case Kind::KeyExpiring: return on_expiry(*event.change);
      case Kind::ClockRead: return claimants_.deadlines.note_reading(event.client, Duration(event.amount));
      case Kind::RoundEnded: claimants_.deadlines.forget(event.client); [[fallthrough]];
      default: claimants_.has_lapsed[event.client] = false;
    }
  }

  Explanation explain(const TraceEvent& broken, const ViolationWords& words) const override {
    const std::string owner = config.name(broken.owner);
    return {fmt::format("{} {} {}'s lock", words.command, words.verb, owner),
            fmt::format("{}'s lock is {}", owner, broken.value == kNo<ValueId> ? "removed" : "altered"),
            "A client has changed a lock that belongs to another, which cannot tell."};
  }

 private:
  void on_change(const TraceEvent& changing) {
    KeyChange& key = *changing.change;
    const Change& change = *key.change;
    if (change.is_signed && change.value != kNo<ValueId>) note_exercised();
    if (!change.is_stored) return;
    ClientId victim = kNo<ClientId>;
    if (key.old_value != kNo<ValueId> &&
        (key.annotation.value() != kNo<ValueId> || key.old_writer != changing.client)) {
      victim = judge_shared_change(claimants_, changing);
    } else if (change.is_signed) {
      key.annotation = Annotation(claimants_.claiming_round(changing.client));
    }
    if (victim != kNo<ClientId>) {
      theft_ = {.client = changing.client,
                .owner = victim,
                .store = changing.store,
                .command = changing.command,
                .value = change.value,
                .key = change.key,
                .amount = change.is_signed ? 1 : 0};
    } else if (change.expiry == Expiry::Renewed) {
      claimants_.has_lapsed[changing.client] = false;
    }
    if (change.is_signed && claimants_.deadlines.has_readings())
      claimants_.deadlines.note_write(changing, claimants_.parts_of(key, key.old_value),
                                      claimants_.parts_of(key, change.value));
  }

  void on_expiry(const KeyChange& key) {
    if (key.annotation.value() == kNo<ValueId> && claimants_.stands(key.old_writer, key.annotation.number()))
      claimants_.has_lapsed[key.old_writer] = true;
  }

  Claimants claimants_;
  /// It is reported once its command has run.
  std::optional<TraceEvent> theft_;
};

std::string why_nothing_is_taken(const Config& config, const Coverage& seen) {
  if (seen.exercised.has(Property::OwnerRelease)) return why_uncontended(config, seen);
  return "the lock writes nothing on a server; leave this property out of the check";
}

}  // namespace

PropertySpec owner_release() {
  return {.make = make_monitor<OwnerRelease>,
          .why_unexercised = why_nothing_is_taken,
          .needs = {.end_of_acquire = true},
          .is_default = always};
}

}  // namespace locklab::properties
