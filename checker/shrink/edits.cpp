#include "checker/shrink/edits.hpp"

#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Transform.h>

#include <functional>

namespace locklab {
namespace {

using Edit = std::function<void(Draft&)>;
using Edits = std::vector<Edit>;

/// Trying every pair of times costs their number squared.
constexpr size_t kMostTimesToPair = 24;

/// Calls `take(first, end)` for all of `count` things, then for halves, quarters, and so on down to single ones.
template <class Take>
void for_each_chunk(size_t count, Take take) {
  for (size_t size = std::bit_ceil(count); size > 0 && count > 0; size /= 2) {
    for (size_t first = 0; first < count; first += size) take(first, std::min(first + size, count));
  }
}

/// Gives each process's choices to `successor[process]`, or drops them if that is none.
Schedule recast(const Schedule& schedule, const Table<ProcessId, ProcessId>& successor, size_t threads) {
  Schedule recast;
  for (auto [label, choice] : std::vector<std::pair<ChoiceId, Choice>>(schedule.begin(), schedule.end())) {
    if (label.client != kNo<ClientId>) {
      const ProcessId process = successor.at(index(label.client) / threads);
      if (process == kNo<ProcessId>) continue;
      label.client = id_at<ClientId>(index(process) * threads + index(label.client) % threads);
    }
    // A fault's victim is the first process unless the schedule says otherwise.
    if (label.kind == ChoiceKind::Inject && label.client == kNo<ClientId>) {
      const auto victim = schedule.find(label.about(ChoiceKind::Victim));
      recast[label.about(ChoiceKind::Victim)].value =
          index(successor.at(victim == schedule.end() ? 0 : static_cast<size_t>(victim->second.value.value_or(0))));
    }
    recast.try_emplace(label, choice);
  }
  return recast;
}

void drop_clients(Draft& draft, size_t first, size_t end) {
  Scenario scenario = draft.harness->scenario;
  auto& clients = scenario.setup.clients;
  Table<ProcessId, ProcessId> successor;
  for (size_t process = 0; process <= clients.size(); ++process) {
    successor.push_back(process >= end    ? id_at<ProcessId>(process - (end - first))
                        : process < first ? id_at<ProcessId>(process)
                                          : kNo<ProcessId>);
  }
  if (scenario.has_plain_clients()) {
    scenario.set_plain_clients(clients.size() - (end - first));
  } else {
    clients.erase(clients.begin() + static_cast<ptrdiff_t>(first), clients.begin() + static_cast<ptrdiff_t>(end));
  }
  draft.schedule = recast(draft.schedule, successor, scenario.setup.workload.threads);
  draft.harness = std::make_shared<ReplayHarness>(std::move(scenario));
}

/// A story is easier to follow when A comes first.
void rename_by_start(Draft& draft) {
  const World& world = draft.harness->world;
  std::vector<std::tuple<std::optional<int64_t>, uint32_t, ProcessId>> starts;
  for (const ProcessId process : ids(world.setup.clients)) {
    const Choice& start =
        draft.schedule[{.kind = ChoiceKind::Start, .client = world.kernel.first_client(process), .round = 1}];
    starts.emplace_back(start.value, start.tie, process);
  }
  std::ranges::sort(starts);
  Table<ProcessId, ProcessId> successor(starts.size() + 1, id_at<ProcessId>(starts.size()));
  for (size_t rank = 0; rank < starts.size(); ++rank) {
    successor[std::get<ProcessId>(starts[rank])] = id_at<ProcessId>(rank);
  }
  draft.schedule = recast(draft.schedule, successor, world.setup.workload.threads);
}

void add_smaller_worlds(const Setup& setup, Edits& edits) {
  // A client with a set start, or a fault of its own, is part of a story.
  const bool is_story =
      std::ranges::any_of(setup.clients,
                          [](const ClientSetup& client) { return client.start && client.start->is_fixed(); }) ||
      std::ranges::any_of(setup.faults, [](const Fault& fault) { return fault.on.process != kNo<ProcessId>; });
  if (is_story) return;
  edits.emplace_back(rename_by_start);
  for_each_chunk(setup.clients.size(), [&](size_t first, size_t end) {
    if (end - first < setup.clients.size()) {
      edits.emplace_back([=](Draft& draft) { drop_clients(draft, first, end); });
    }
  });
  for (const uint32_t rounds : std::set{1U, setup.workload.rounds / 2, setup.workload.rounds - 1}) {
    if (rounds == 0 || rounds == setup.workload.rounds) continue;
    edits.emplace_back([=](Draft& draft) {
      Scenario scenario = draft.harness->scenario;
      scenario.setup.workload.rounds = rounds;
      draft.harness = std::make_shared<ReplayHarness>(std::move(scenario));
    });
  }
}

/// Applies `change` to chunks of the choices that are `wanted`.
template <class Wanted, class Change>
void add_chunked(const Schedule& schedule, Edits& edits, Wanted wanted, Change change) {
  const auto labels = std::make_shared<std::vector<ChoiceId>>();
  for (const auto& [label, choice] : schedule) {
    if (wanted(label, choice)) labels->push_back(label);
  }
  for_each_chunk(labels->size(), [&](size_t first, size_t end) {
    edits.emplace_back([=](Draft& draft) {
      for (size_t position = first; position < end; ++position) change(draft.schedule, (*labels)[position]);
    });
  });
}

void add_omissions(const Schedule& schedule, Edits& edits) {
  // Most of a long schedule is latencies, and most of those do not matter.
  edits.emplace_back([](Draft& draft) {
    std::erase_if(draft.schedule, [](const auto& entry) { return entry.first.is_latency(); });
  });
  add_chunked(
      schedule, edits, [](const ChoiceId& label, const Choice&) { return label.kind == ChoiceKind::Inject; },
      [](Schedule& edited, const ChoiceId& label) { edited.erase(label); });
  add_chunked(
      schedule, edits, [](const ChoiceId&, const Choice& choice) { return choice.tie != 0; },
      [](Schedule& edited, const ChoiceId& label) { edited[label].tie = 0; });
  add_chunked(
      schedule, edits, [](const ChoiceId&, const Choice& choice) { return choice.value.has_value(); },
      [](Schedule& edited, const ChoiceId& label) { edited[label].value.reset(); });
}

/// Round numbers near `value` and below it, and the ends of its range.
std::set<int64_t> rounder(int64_t value, Range range) {
  std::set<int64_t> values{range.low.count(), range.high == kForever ? value : range.high.count()};
  for (const int64_t step : {60'000, 10'000, 1'000, 100, 10}) {
    const int64_t floor = value / step * step;
    values.insert({floor - step, floor, floor + step, value / 2 / step * step});
  }
  std::erase_if(values, [&](int64_t other) {
    return other == value || other < range.low.count() || other > range.high.count();
  });
  return values;
}

bool counts_from_beginning(const ChoiceId& label) {
  return (label.kind == ChoiceKind::Start && label.round == 1) ||
         (label.kind == ChoiceKind::Inject && label.client == kNo<ClientId>);
}

/// Moves a time, and with it every start and timed fault from `from` on.
Edit moving_later_times(ChoiceId moved, int64_t by, int64_t from) {
  return [=](Draft& draft) {
    for (auto& [label, choice] : draft.schedule) {
      if (label == moved || (counts_from_beginning(label) && choice.value >= from)) *choice.value += by;
    }
  };
}

Edit moving(ChoiceId first, int64_t by, ChoiceId second, int64_t second_by) {
  return [=](Draft& draft) {
    *draft.schedule[first].value += by;
    *draft.schedule[second].value += second_by;
  };
}

/// Moves a time, and makes room for that with a second more of everybody's first work.
Edit moving_with_longer_work(ChoiceId moved, int64_t by) {
  return [=](Draft& draft) {
    const World& world = draft.harness->world;
    *draft.schedule[moved].value += by;
    for (const ClientId client : world.workload.clients()) {
      std::optional<int64_t>& work = draft.schedule[{.kind = ChoiceKind::Work, .client = client, .round = 1}].value;
      work = work.value_or(world.workload.role(client).work.low.count()) + Duration(1s).count();
    }
  };
}

/// In a narrow window one time can seldom move alone, so others are tried along with it.
void add_roundings(const ShrinkCandidate& candidate, Edits& edits) {
  Edits pairs;
  for (const auto& [label, range] : candidate.ranges) {
    const int64_t value = *candidate.schedule.at(label).value;
    for (const int64_t target : rounder(value, range)) {
      const int64_t by = target - value;
      edits.push_back(moving(label, by, label, 0));
      edits.push_back(moving_later_times(label, by, counts_from_beginning(label) ? value : 0));
      if (candidate.ranges.size() > kMostTimesToPair) continue;
      pairs.push_back(moving_with_longer_work(label, by));
      for (const auto& other : candidate.ranges) {
        if (other.first == label) continue;
        pairs.push_back(moving(label, by, other.first, by));
        pairs.push_back(moving(label, by, other.first, -by));
      }
    }
  }
  edits.insert(edits.end(), pairs.begin(), pairs.end());
}

/// A fault may do the same harm at an earlier call or cue.
void add_earlier_faults(const Schedule& schedule, Edits& edits) {
  for (const auto& entry : schedule) {
    const ChoiceId strike = entry.first;
    if (strike.kind != ChoiceKind::Inject || strike.client == kNo<ClientId>) continue;
    for (uint32_t number = 1; number < std::min(strike.number, 8U); ++number) {
      edits.emplace_back([=](Draft& draft) {
        for (const ChoiceKind kind : {ChoiceKind::Inject, ChoiceKind::Length}) {
          auto choice = draft.schedule.extract(strike.about(kind));
          if (choice.empty()) continue;
          choice.key().number = number;
          draft.schedule.insert(std::move(choice));
        }
      });
    }
  }
}

}  // namespace

rc::Seq<Draft> edits_of(const ShrinkCandidate& candidate) {
  using Family = void (*)(const ShrinkCandidate&, Edits&);
  const auto families = rc::seq::just<Family, Family, Family, Family>(
      [](const ShrinkCandidate& of, Edits& edits) { add_smaller_worlds(of.harness->scenario.setup, edits); },
      [](const ShrinkCandidate& of, Edits& edits) { add_omissions(of.schedule, edits); },
      [](const ShrinkCandidate& of, Edits& edits) { add_earlier_faults(of.schedule, edits); }, add_roundings);
  auto all = rc::seq::mapcat(families, [candidate](Family add_family) {
    Edits edits;
    add_family(candidate, edits);
    return rc::seq::fromContainer(std::move(edits));
  });
  return rc::seq::map(std::move(all), [original = Draft{candidate.harness, candidate.schedule}](const Edit& edit) {
    Draft draft = original;
    edit(draft);
    return draft;
  });
}

}  // namespace locklab
