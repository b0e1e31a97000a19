#pragma once

#include "real/mirror.hpp"
#include "real/services/shadow.hpp"

namespace locklab {

/// The real servers of one scenario, of whichever kind, for one run after another.
class Venue {
 public:
  /// `program` is from --server-bin, or empty.
  Venue(const Scenario& scenario, const std::string& program);

  Result play(const Schedule& schedule, std::optional<Property> shown, Live& live);

 private:
  ReplayHarness harness_;
  std::optional<ServerSite> site_;
  std::optional<Cluster> cluster_;
  Table<NodeId, std::unique_ptr<Service>> services_;
};

}  // namespace locklab
