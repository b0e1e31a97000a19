#pragma once

#include <fmt/format.h>

#include "sim/faults/targets.hpp"
#include "sim/workload/workload.hpp"

namespace locklab {

/// When a fault can strike.
enum class Trigger : uint8_t {
  AnyTime,
  /// Just before a process handles an input; or, if the scenario pins it with "at", at that time.
  AtInput,
  /// At a call; if it is pinned, at the first one after its time.
  AtCall,
  /// It does not strike, but holds for the whole run.
  WholeRun,
};

enum class Targets : uint8_t { Clients, Nodes, Both };

/// What a fault does to the call that it hits.
enum class CallEffect : uint8_t { DropRequest, DropReply, Reject, Interrupt };

/// The keys that a fault has in a scenario, beside "count", "at" and "on". Length is "min" and "max".
enum class FaultField : uint8_t {
  Length,
  Max,
  Rate,
  Gap,
  During,
  Down,
  Lag,
  Stale,
  Promotes,
  Keys,
  Persistence,
  Clocks,
  Direction
};

class Faults;

/// What an injector is made from.
struct InjectorContext : Environment {
  FaultKind kind;
  const Fault& fault;
  Workload& workload;
  Faults& faults;
  ClientTarget& clients;
  ServerTarget& servers;
};

/// Does one kind of fault in a run. What it must remember, it keeps in `kernel.state()` or in its pending events.
class Injector : protected InjectorContext {
 public:
  explicit Injector(const InjectorContext& context) : InjectorContext(context) {}
  virtual ~Injector() = default;

  /// As a run begins.
  virtual void begin() {}
  /// The fault's time has come. False if it finds nothing to hit.
  virtual bool inject(const ChoiceId& /*label*/) { return false; }

 protected:
  // The machine that the scenario names, or else any.
  NodeId pick_node(const ChoiceId& label);
  ProcessId pick_process(const ChoiceId& label);
  /// Whether a fault that can hit either kind of machine hits a server.
  bool picks_server(const ChoiceId& label);
};

/// A fault in its scenario.
struct FaultScope {
  const Fault& fault;
  const Config& config;
  const FailureModel& server;
  const std::string& server_name;
};

/// What is wrong with a fault's settings, and with which key; with no key, the whole fault is at fault.
struct FaultRefusal {
  std::string key;
  std::string cause;
};

/// For an Injected trace event.
struct FaultWords {
  /// {client} and {node} stand for their names.
  const char* sentence = "";
  /// A word or two for a picture, and why it matters.
  const char* label = "";
  const char* why = "";
};

struct FaultSpec {
  Trigger trigger = Trigger::AnyTime;
  Targets targets = Targets::Both;
  EnumSet<FaultField> fields{};
  /// One that is triggered at a call has an effect; any other has an injector.
  CallEffect effect{};
  std::unique_ptr<Injector> (*make)(const InjectorContext& context) = nullptr;

  // What the model and the reductions must allow for.
  /// Messages can take longer than their latency.
  bool delays_messages = false;
  /// It can turn a reply that is on its way, or that nobody looks at, into an error.
  bool resets_connections = false;
  /// For how long in all it can keep a client from hearing from its server. Null means that there is no limit.
  Duration (*longest_silence)(const Fault& fault) = nullptr;
  /// The default for "down".
  Range down{0s, 5s};

  /// Whether it is worth trying on a scenario that does not have it.
  bool (*applies)(const FaultScope& scope) = [](const FaultScope& /*scope*/) { return true; };
  std::optional<FaultRefusal> (*refusal)(const FaultScope& scope) = nullptr;
  /// Its part of the bounds, after its count and its length: ", down for 5 s".
  std::string (*describe)(const FaultScope& scope) = nullptr;
  /// Changes it as a common setting of the server would, and names that; or gives nothing.
  std::string (*make_harsher)(Fault& fault) = nullptr;
  FaultWords words{};

  bool strikes() const { return trigger != Trigger::WholeRun; }
  bool needs_max() const {
    return fields.has(FaultField::Length) || fields.has(FaultField::Max) || fields.has(FaultField::Rate);
  }
};

template <class I>
std::unique_ptr<Injector> make_injector(const InjectorContext& context) {
  return std::make_unique<I>(context);
}
inline Duration no_silence(const Fault& /*fault*/) { return {}; }

namespace faults {
#define LOCKLAB_DECLARE(Name, function) FaultSpec function();
LOCKLAB_FAULTS(LOCKLAB_DECLARE)
#undef LOCKLAB_DECLARE
}  // namespace faults

const FaultSpec& spec_of(FaultKind kind);
/// Those that do not hold for the whole run.
std::vector<FaultKind> striking_faults();
/// A fault as it is when the scenario names it and says no more.
Fault default_fault(FaultKind kind, const FailureModel& server);

// What the scenario's faults add up to.
bool can_delay_messages(const Config& config);
bool can_hit_calls(const Config& config);
bool can_reset_connections(const Config& config);
/// None if there is no limit.
std::optional<Duration> longest_silence(const Config& config);
/// The sum of the longest times for which they can hold anybody up.
Duration fault_time(const Config& config);

}  // namespace locklab
