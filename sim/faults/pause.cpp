#include "sim/faults/faults.hpp"

namespace locklab::faults {
namespace {

/// A process stops for a while, as for a garbage collection, and then goes on unaware.
class Pause final : public Injector, private Observer {
 public:
  explicit Pause(const InjectorContext& context)
      : Injector(context),
        wake_(kernel.new_kind([this](const Kernel::Fired& fired) { on_wake(fired); })),
        gap_end_(kernel.new_kind(
            [this](const Kernel::Fired& fired) { is_in_gap_[kernel.process_of(fired.event.client)] = false; })),
        is_in_gap_(kernel.state().allocate<ProcessId, bool>(config.clients.size() + 1)) {
    using enum PendingInput::Kind;
    EnumSet inputs{Retry, WorkEnd, Tick, Wake, Reply, Reading, Message, Silence};
    // A pause that may come at any time does all the same, and more, just before the end of the work.
    if (fault.during == During::Release) inputs.add(Release);
    // Elsewhere a pause before a round is a later start, which a pass looks into. Under ticks nothing else does.
    if (!config.steering.empty()) inputs.add(Start);
    kernel.inbox.intercept(inputs, faults.remaining(kind),
                           [this](const PendingInput& input) { maybe_pause_before(input); });
    kernel.watch(*this, {TraceEvent::Kind::Killed});
  }

  bool inject(const ChoiceId& label) override {
    const ProcessId process = pick_process(label);
    if (!may_pause(process)) return false;
    pause(process, label);
    return true;
  }

 private:
  bool may_pause(ProcessId process) const {
    return kernel.inbox.is_alive(process) && !kernel.inbox.is_paused(process) && !is_in_gap_[process] &&
           fault.may_hit(process);
  }

  bool is_its_moment(const PendingInput& input, Phase phase) const {
    switch (fault.during) {
      case During::Any: return true;
      case During::AcquireReply: return input.kind == PendingInput::Kind::Reply && phase == Phase::Acquire;
      case During::Work: return workload.contender(input.client).stage == Stage::Working;
      case During::Release: return workload.contender(input.client).stage == Stage::Releasing;
    }
    return false;
  }

  void maybe_pause_before(const PendingInput& input) {
    const Phase phase =
        input.kind == PendingInput::Kind::WorkEnd ? Phase::Work : workload.phase_of(input.client, input.slot);
    ChoiceId label = kernel.label(ChoiceKind::Inject, input.client, phase);
    label.fault = kind;
    if (input.kind == PendingInput::Kind::Release) {
      // A second pause may follow the first at the same point.
      label.item = static_cast<uint16_t>(fault.count - faults.remaining(kind));
    } else {
      label.number = ++kernel.counters(input.client).inputs[phase];
    }
    const ProcessId process = kernel.process_of(input.client);
    if (!may_pause(process) || !is_its_moment(input, phase) || !kernel.scheduler().injects(label)) return;
    faults.spend(kind);
    pause(process, label);
    faults.count(kind);
  }

  void pause(ProcessId process, const ChoiceId& label) {
    const ClientId client = kernel.first_client(process);
    kernel.inbox.set_paused(process, true);
    clients.on_pause(process);
    kernel.begin_busy();
    kernel.post({.kind = wake_, .client = client}, {fault.min, fault.max}, label.about(ChoiceKind::Length));
    kernel.emit({.kind = TraceEvent::Kind::Paused, .client = client});
  }

  void on_wake(const Kernel::Fired& fired) {
    const ClientId client = fired.event.client;
    const ProcessId process = kernel.process_of(client);
    if (fault.gap > 0ms) {
      is_in_gap_[process] = true;
      kernel.post({.kind = gap_end_, .client = client}, Range(fault.gap),
                  fired.origin.about(ChoiceKind::Aftermath));
    }
    kernel.inbox.set_paused(process, false);
    kernel.emit({.kind = TraceEvent::Kind::PauseEnded, .client = client});
    kernel.inbox.drain(process);
    kernel.end_busy();
  }

  /// A process that is killed never wakes.
  void observe(const TraceEvent& killed) override {
    const ProcessId process = kernel.process_of(killed.client);
    if (!kernel.inbox.is_paused(process)) return;
    kernel.drop_if([&](const Event& event) { return event.kind == wake_ && event.client == killed.client; });
    kernel.inbox.set_paused(process, false);
    kernel.end_busy();
  }

  const Event::Kind wake_;
  const Event::Kind gap_end_;
  Records<ProcessId, bool> is_in_gap_;
};

std::optional<FaultRefusal> refuse_two_pins(const FaultScope& scope) {
  if (!scope.fault.at || scope.fault.during == During::Any) return std::nullopt;
  return {{"during", R"(a pause is pinned by "at" or by "during", not by both)"}};
}

std::string describe_pause(const FaultScope& scope) {
  const Fault& fault = scope.fault;
  return (fault.gap > 0ms ? fmt::format(", {} or more apart", in_words(fault.gap)) : "") +
         (fault.during != During::Any ? ", during " + name_of(fault.during) : "");
}

}  // namespace

FaultSpec pause() {
  return {.trigger = Trigger::AtInput,
          .targets = Targets::Clients,
          .fields = {FaultField::Length, FaultField::Gap, FaultField::During},
          .make = make_injector<Pause>,
          .longest_silence = [](const Fault& fault) { return fault.count * fault.max; },
          .refusal = refuse_two_pins,
          .describe = describe_pause};
}

}  // namespace locklab::faults
