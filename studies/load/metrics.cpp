#include "studies/load/metrics.hpp"

namespace locklab {

Spread Histogram::spread() const {
  const std::map<int64_t, uint64_t> sorted(counts_.begin(), counts_.end());
  Spread spread;
  for (const auto& [ms, count] : sorted) spread.count += count;
  uint64_t seen = 0;
  for (const auto& [ms, count] : sorted) {
    seen += count;
    spread.mean_ms += static_cast<double>(ms) * static_cast<double>(count) / static_cast<double>(spread.count);
    spread.percentiles.resize(100 * seen / spread.count + 1, Duration(ms));
  }
  return spread;
}

void LoadMetrics::follow(World& world) {
  using enum TraceEvent::Kind;
  world.kernel.watch(*this, {Sent, Heard, SleepEnded, Acquired, ReadRefused, WriteRefused, Denied, Crashed, Began,
                             WorkEnded, Aborted});
  world_ = &world;
  rounds_.assign(world.workload.clients().size(), {});
  waiting_.assign(world.setup.workload.keys, {});
  latest_.reset();
}

void LoadMetrics::end_wait(ClientId client) {
  if (std::exchange(rounds_[client].is_waiting, false)) waiting_for(client).extract(rounds_[client].start);
}

void LoadMetrics::on_acquired(const TraceEvent& event) {
  Round& round = rounds_[event.client];
  holds_in_turn_ += *waiting_for(event.client).begin() == round.start ? 1U : 0U;
  end_wait(event.client);
  cost_.overlaps += world_->workload.holders(world_->workload.role(event.client).lock) > 1 ? 1U : 0U;
  waits_.add(world_->kernel.now() - std::exchange(round.start, world_->kernel.now()));
}

void LoadMetrics::on_left(const TraceEvent& event) {
  holds_.add(world_->kernel.now() - rounds_[event.client].start);
  ++(event.kind == TraceEvent::Kind::Aborted || rounds_[event.client].is_refused ? cost_.failures : cost_.sections);
}

void LoadMetrics::observe(const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  switch (event.kind) {
    case Kind::Sent: commands_ += event.node == kNo<NodeId> ? world_->setup.servers.nodes : 1; return;
    case Kind::Heard:
    case Kind::SleepEnded:
      wake_ups_ += world_->workload.contender(event.client).stage == Stage::Acquiring ? 1U : 0U;
      return;
    case Kind::Acquired: return on_acquired(event);
    case Kind::ReadRefused:
    case Kind::WriteRefused: rounds_[event.client].is_refused = true; return;
    case Kind::Denied:
      if (event.amount != 0) return;  // it will try again
      end_wait(event.client);
      ++cost_.failures;
      break;
    case Kind::Crashed:
      for (const ClientId thread : Ids<ClientId>(world_->setup.workload.threads)) {
        end_wait(id_at<ClientId>(index(event.client) + index(thread)));
      }
      return;
    case Kind::Began:
      ++cost_.rounds;
      rounds_[event.client] = {world_->kernel.now(), true};
      waiting_for(event.client).insert(waiting_for(event.client).end(), world_->kernel.now());
      break;
    case Kind::WorkEnded:
    case Kind::Aborted: on_left(event); break;
    default: return;
  }
  const Instant now = world_->kernel.now();
  length_ += now - std::exchange(latest_, now).value_or(now);
}

Cost LoadMetrics::cost() const {
  const auto ratio = [](auto part, auto whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  };
  Cost cost = cost_;
  cost.waiting = waits_.spread();
  cost.holding = holds_.spread();
  cost.sections_per_second = 1000 * ratio(cost.sections, length_.count());
  cost.commands_per_section = ratio(commands_, cost.sections);
  cost.wake_ups_per_section = ratio(wake_ups_, cost.sections);
  cost.in_turn = ratio(holds_in_turn_, cost.waiting.count);
  return cost;
}

}  // namespace locklab
