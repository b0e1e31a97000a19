#pragma once

#include <map>
#include <set>

#include "sim/world/world.hpp"
#include "story/causality.hpp"
#include "story/wording.hpp"

namespace locklab {

/// Turns a run's events into the steps of a trace, and its violations into sentences.
class Narrator : public Observer {
 public:
  Narrator(const World& world, DueTimes due);

  void observe(const TraceEvent& event) override;

  /// After each event, since its client may finish after the last event about it.
  void catch_up(ClientId client);

  /// Gives the lanes, the steps and the violations. The steps of a broken run end with its last violation.
  Trace finish();

 private:
  struct Overlap {
    ClientId first;
    ClientId second;
    Instant since;
    std::string cause;
    /// Whether it is the one that the trace's summary tells of.
    bool is_summarised;
  };

  LaneId lane_of(const TraceEvent& event) const;
  std::string why(const TraceEvent& event, LaneId lane) const;
  void add_step(StepKind kind, const TraceEvent& event, std::string text);
  void add_outcome(StepKind kind, const TraceEvent& event);
  /// In the lanes of the client's process and of the node, which are all that a event about them can touch.
  void note_changes(ClientId client, NodeId node);
  void note_cause(const TraceEvent& event);
  void on_broken(const TraceEvent& event);
  void close_overlaps(bool has_run_ended);

  const World& world_;
  Wording wording_;
  Lanes lanes_;
  Causality causality_;
  Trace trace_;
  Table<LaneId, LaneState> shown_;
  size_t steps_that_matter_ = 0;
  std::vector<Overlap> overlaps_;
  /// How each client came to lose its key.
  std::map<ClientId, std::string> causes_;
  std::set<NodeId> jumped_;
  std::map<NodeId, std::vector<LaneId>> owners_when_deposed_;
};

}  // namespace locklab
