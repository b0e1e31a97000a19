#include "checker/verify/normaliser.hpp"
#include "support/support.hpp"

namespace locklab::test {

namespace {

/// What each node has and what concerns it, with the nodes in no order.
using Portrait = std::multiset<std::multiset<std::array<uint32_t, 4>>>;

Portrait portrait_of(const World& world) {
  Portrait portrait;
  for (const NodeId node : Ids<NodeId>(world.setup.servers.nodes)) {
    std::multiset<std::array<uint32_t, 4>> traits{{0, world.stores[node].is_up ? 1U : 0U}};
    for (uint32_t which = 0; which < world.stores.per_node(); ++which) {
      traits.insert({1, which, index(world.stores.peek(world.stores.at(node, which), KeyId{}).value)});
    }
    for (const ProcessId process : ids(world.setup.clients)) {
      traits.insert({2, index(process), world.kernel.links.cut_from(process) >> index(node) & 1U});
    }
    for (const Event& event : world.kernel.events()) {
      if (event.kind != Event::Kind::None && event.node == node) {
        traits.insert({3, index(event.kind), index(event.client), event.detail});
      }
    }
    portrait.insert(traits);
  }
  return portrait;
}

}  // namespace

TEST_CASE("states share a fingerprint only if their nodes can be matched up") {
  const Scenario scenario =
      world("redlock", "servers.nodes=3 " + GENERATE(as<std::string>{}, "", "faults.partition.max=1s",
                                                     "faults.restart.persistence=everysec"));
  std::mt19937 random(1);
  WorldSymbols symbols;
  Zone zone;
  World walked(scenario.setup, symbols, zone);
  Normaliser normaliser(true);
  std::map<uint64_t, Portrait> seen;
  size_t met_again = 0;
  for (int walk = 0; walk < 300; ++walk) {
    zone.clear();
    for (walked.begin(); !walked.is_over();) {
      std::string bytes;
      walked.kernel.state().save(bytes);
      const Portrait portrait = portrait_of(walked);
      const auto [known, is_new] = seen.emplace(normaliser.fingerprint(walked, zone).low, portrait);
      REQUIRE((known->second == portrait));
      met_again += is_new ? 0 : 1;
      walked.kernel.restore(bytes);

      const std::vector<EventId>& events = normaliser.events();
      Bounds bounds;
      zone.project(events, bounds);
      size_t position = random() % events.size();
      while (!Zone::can_be_first(bounds, events.size(), position)) position = random() % events.size();
      zone.fire(bounds, events, position);
      zone.branching.start_with({static_cast<uint32_t>(random() % 2), static_cast<uint32_t>(random() % 2)});
      walked.fire(events[position]);
    }
  }
  CHECK(met_again > 1'000);
}

}  // namespace locklab::test
