#pragma once

#include "sim/cluster/cluster.hpp"
#include "sim/code/client_process.hpp"

namespace locklab {

/// With unlimited attempts, a lock that makes a new token for each has no end of states. This tells a process when
/// its last attempt has left no trace outside it, and the process may then make that attempt's tokens again.
class TokenReuse final : public ClientProcesses, private Observer {
 public:
  TokenReuse(Kernel& kernel, const Workload& workload, const Cluster& cluster, ClientProcesses& inner);

  const std::vector<Action>& react(ProcessId process, Input input) override;
  void end(ProcessId process) override { inner_.end(process); }

 private:
  void observe(const TraceEvent& event) override;
  bool has_requests_out(ClientId client) const;

  const Kernel& kernel_;
  const Workload& workload_;
  const Cluster& cluster_;
  ClientProcesses& inner_;
  /// Since its attempt began, a command of its own has done something on a server.
  Records<ClientId, bool> has_left_mark_;
};

}  // namespace locklab
