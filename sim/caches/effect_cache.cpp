#include "sim/caches/effect_cache.hpp"

namespace locklab {

const Effect& EffectCache::run(CommandId command, CommandInputs& inputs) {
  const TreeNode* node = memo_.find(kRoot, index(command));
  while (node != nullptr && node->asks.kind != Question::Kind::None)
    node = memo_.find(node->id, inputs.answer(node->asks));
  return node != nullptr ? node->effect : learn(command, inputs);
}

const Effect& EffectCache::learn(CommandId command, CommandInputs& inputs) {
  Answers answers;
  Effect effect = compute(command, inputs, answers);
  if (!seen_once_.empty() && (!effect.changes.empty() ||
                              std::exchange(seen_once_[index(command) % seen_once_.size()], command) != command))
    return unmemoised_ = std::move(effect);
  uint32_t parent = kRoot;
  uint64_t branch = index(command);
  for (const auto& [question, answer] : answers) {
    const TreeNode& fork = memo_.insert(parent, branch, {static_cast<uint32_t>(memo_.size() + 1), question});
    invariant(fork.asks == question, "a command that has had the same answers asks the same question next");
    parent = fork.id;
    branch = answer;
  }
  return memo_.insert(parent, branch, {.effect = std::move(effect)}).effect;
}

}  // namespace locklab
