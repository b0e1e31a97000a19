#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/code/setup.hpp"

namespace locklab {

/// A Setup, with what only the file says: its title, its expectation, and how its settings were given.
struct Scenario {
  std::string title;
  std::string about;
  /// Where the case was reported.
  std::string source;
  Setup setup;
  /// The parameters that were given. The others follow the protocol, and each other.
  Params given_params;
  /// It gave nodes or replicas to a kind of server that has none in the model.
  bool has_ignored_servers = false;
  /// What should come out: Safe or Violated, for the whole or for each property.
  std::optional<Verdict> expect;
  std::map<Property, Verdict> expect_each;

  /// Whether the clients are just so many: none has a name, times or a fault of its own.
  bool has_plain_clients() const;
  void set_plain_clients(size_t count);

  /// Throws BadInput if the scenario expects nothing of these properties.
  bool expects(const std::map<Property, Verdict>& verdicts) const;
};

}  // namespace locklab
