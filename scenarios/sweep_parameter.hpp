#pragma once

#include <memory>

#include "scenarios/load.hpp"

namespace locklab {

/// A scenario with one duration that can be turned. Of a range, the upper end turns, and takes the lower end
/// along when it passes it.
class SweepParameter {
 public:
  /// Throws BadInput unless `key` is a duration of the scenario.
  SweepParameter(const Document& scenario, const std::string& key);

  const std::string& key() const { return key_; }
  Scenario at(Duration value) const;

  /// From this value on, turning the parameter up keeps every schedule that there was. None if it never does.
  std::optional<Duration> only_adds_from() const;
  /// Its value in the scenario.
  Duration own() const { return setting_.value_or(Range{}).high; }
  /// The least value that makes a valid scenario.
  Duration least() const { return least_; }
  Range usual_range() const;

 private:
  bool is_valid_at(Duration value) const;
  std::optional<Range> find_setting(const std::string& key) const;

  std::shared_ptr<const Document> document_;
  std::string key_;
  std::optional<Range> setting_;
  Duration least_{};
  /// As the scenario has it, so that it does not follow a lease that is turned.
  std::optional<Duration> recovery_time_;
};

}  // namespace locklab
