#pragma once

#include "sim/base/memo.hpp"
#include "sim/servers/command_runner.hpp"

namespace locklab {

/// Memoises each command, scripts included, as a decision tree over the questions that it asks. So a server model
/// can be plain code on strings, and seldom runs.
class EffectCache final : public CommandRunner {
 public:
  using CommandRunner::CommandRunner;

  /// For one long run. Only a command that has changed nothing twice, as in a loop of attempts, is likely to come
  /// again.
  void keep_only_repeats() { seen_once_.assign(size_t{1} << 16U, kNo<CommandId>); }
  /// Before a garbage collection.
  void clear() {
    memo_ = {};
    std::ranges::fill(seen_once_, kNo<CommandId>);
  }
  size_t size() const { return memo_.size(); }

 private:
  /// Either what the command asks next, or what it then does.
  struct TreeNode {
    uint32_t id = 0;
    Question asks{};
    Effect effect{};
  };
  static constexpr uint32_t kRoot = 0;

  const Effect& run(CommandId command, CommandInputs& inputs) override;
  const Effect& learn(CommandId command, CommandInputs& inputs);

  Memo<TreeNode> memo_;
  std::vector<CommandId> seen_once_;
  Effect unmemoised_;
};

}  // namespace locklab
