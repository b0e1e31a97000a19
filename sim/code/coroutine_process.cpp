#include "sim/code/coroutine_process.hpp"

#include <fmt/format.h>

#include "sim/code/waiting.hpp"

namespace locklab {

namespace {

constexpr size_t kMostTasks = 4'000;
constexpr uint32_t kMostStalls = 1'000;
constexpr size_t kMostUnread = 10'000;
/// Turns that a process's tasks may take on one input.
constexpr size_t kMostTurns = 50'000;

bool is_given_up(const Value& reply) {
  return reply.failed() &&
         (reply.text == "timeout" || reply.text == "interrupted" || reply.text == "connection reset");
}

bool lets_no_time_pass(const Action& action) {
  using Kind = Action::Kind;
  return action.kind == Kind::ReadTimer || action.kind == Kind::ReadClock || action.kind == Kind::ReadWallClock ||
         (action.kind == Kind::Sleep && action.time.high == 0ms);
}

[[noreturn]] void refuse_endless_loop(const Protocol& protocol, uint32_t line) {
  throw BadInput(protocol.place(line) +
                 ": this loop does not end, since no time passes in it; sleep for 1 ms or more");
}

}  // namespace

CoroutineProcess::CoroutineProcess(const Setup& setup, Symbols& symbols, ProcessState state,
                                   std::unique_ptr<ScriptProcess> script)
    : setup_(setup), symbols_(symbols), state_(std::move(state)), script_(std::move(script)) {}

// A coroutine's timers close their slots as it goes, so it must go while the table is whole.
CoroutineProcess::~CoroutineProcess() {
  for (SlotUse& use : state_.slots) use.awaits = kNo<Slot>;
  for (auto& running : running_) running.reset();
}

const std::vector<Action>& CoroutineProcess::react(Input input) {
  actions_.clear();
  if (script_) script_->wake();
  params_read_ = 0;
  take(input);
  for (size_t turns = 0; !ready_.empty(); ++turns) {
    const Slot slot = ready_.front();
    if (turns == kMostTurns) refuse_endless_loop(setup_.protocol, running_[slot]->client.line_);
    ready_.erase(ready_.begin());
    resume(slot);
  }
  check_progress();
  waiting::tell(state_, actions_);
  if (script_ && script_->has_transformed_a_token()) {
    for (Tokens& tokens : state_.tokens) tokens.marked = tokens.made;
  }
  return actions_;
}

void CoroutineProcess::take(Input input) {
  if (input.kind != Input::Kind::Resume && input.kind != Input::Kind::Message) {
    if (input.kind != Input::Kind::Tick) name_hold(input);
    return begin(input.slot, input.kind);
  }
  Value value = ValueId{input.detail} == kNo<ValueId> ? Value{} : symbols_.values[ValueId{input.detail}];
  if (input.kind == Input::Kind::Message) return take_message(input.slot, std::move(value));
  take_reply(input.slot, std::move(value));
}

void CoroutineProcess::take_reply(Slot slot, Value reply) {
  invariant(index(slot) < running_.size() && running_[slot], "only a waiting task is resumed");
  state_.slots[slot].awaits = kNo<Slot>;
  // As client libraries do, since a late reply would be taken for the next call's.
  if (is_given_up(reply) || std::ranges::any_of(reply.items, is_given_up)) running_[slot]->client.disconnect();
  running_[slot]->client.answer_ = std::move(reply);
  ready_.push_back(slot);
}

void CoroutineProcess::take_message(Slot subscription, Value message) {
  if (wake_waiter(subscription, message)) return;
  std::vector<Value>& unread = state_.slots[subscription].messages;
  if (unread.size() == kMostUnread) throw BadInput(setup_.protocol.name + " leaves 10,000 messages unread");
  unread.push_back(std::move(message));
}

bool CoroutineProcess::wake_waiter(Slot awaited, Value answer) {
  const auto waiter = std::ranges::find(state_.slots, awaited, &SlotUse::awaits);
  if (waiter == state_.slots.end()) return false;
  const auto slot = id_at<Slot>(static_cast<size_t>(waiter - state_.slots.begin()));
  actions_.push_back({.kind = Action::Kind::StopWaiting, .slot = slot, .thread = waiter->thread});
  take_reply(slot, std::move(answer));
  return true;
}

void CoroutineProcess::check_progress() {
  const auto stall = std::ranges::find_if(actions_, lets_no_time_pass);
  state_.stalls = stall == actions_.end() ? 0 : state_.stalls + 1;
  if (state_.stalls > kMostStalls * setup_.workload.threads) refuse_endless_loop(setup_.protocol, stall->line);
}

const ProcessState* CoroutineProcess::snapshot() {
  if (script_) return (state_.heap_hash = script_->heap_hash()) ? &state_ : nullptr;
  const bool is_midway = std::ranges::any_of(running_, [](const auto& running) { return running != nullptr; });
  return is_midway ? nullptr : &state_;
}

ClientId CoroutineProcess::contender(uint16_t thread) const {
  return id_at<ClientId>(size_t{state_.process} * setup_.workload.threads + thread);
}

void CoroutineProcess::name_hold(Input input) {
  SlotUse& use = state_.slots[input.slot];
  const ClientId client = contender(use.thread);
  const bool is_recovery = input.kind == Input::Kind::Recover;
  use.key = setup_.lock_name(is_recovery ? input.detail : index(client) % setup_.workload.keys);
  use.token = setup_.name(client) + '#' + std::to_string(is_recovery ? 1 : input.detail);
  if (setup_.reverses_tokens) {
    uint32_t later = 0;
    for (const ClientId other : Ids<ClientId>(setup_.contenders()))
      later += setup_.name(other) > setup_.name(client) ? 1U : 0U;
    use.token.insert(0, fmt::format("{:06}-", later));
  }
  sort_tokens(input, use.token);
  if (input.depth != 0) use.token += fmt::format(".{}", input.depth + 1);
}

void CoroutineProcess::sort_tokens(Input input, std::string stem) {
  Tokens& tokens = state_.tokens[index(input.slot)];
  if (tokens.stem != stem) tokens = {std::move(stem)};
  tokens.spare.clear();
  if (input.kind != Input::Kind::AcquireAfresh || !script_) tokens.marked = tokens.made;
  for (uint32_t number = tokens.marked + 1; number <= tokens.made; ++number) {
    const std::string token = tokens.name(number);
    const auto has_it = [&](const std::string& mutex) { return mutex.find(token) != std::string::npos; };
    if (!script_->remembers(token) && std::ranges::none_of(state_.locked_mutexes, has_it))
      tokens.spare.insert(number);
  }
}

Slot CoroutineProcess::open(SlotUse use) {
  auto& slots = state_.slots;
  const auto free =
      static_cast<size_t>(std::ranges::find(slots, SlotUse::Kind::Free, &SlotUse::kind) - slots.begin());
  if (free >= kMostTasks + setup_.workload.threads) {
    throw BadInput(setup_.protocol.name + " starts tasks, timers or subscriptions without end");
  }
  slots.resize(std::max(slots.size(), free + 1));
  slots.at(free) = std::move(use);
  return id_at<Slot>(free);
}

void CoroutineProcess::close(Slot slot) {
  if (index(slot) < running_.size()) running_[slot].reset();
  std::erase(ready_, slot);
  std::erase_if(state_.mutex_queue, [&](const auto& waiter) { return waiter.second == slot; });
  state_.slots[slot] = {};
  while (state_.slots.back().kind == SlotUse::Kind::Free) state_.slots.pop_back();
  actions_.push_back({.kind = Action::Kind::Close, .slot = slot});
  if (script_) script_->forget(slot);
  for (bool has_woken = true; has_woken;) has_woken = wake_waiter(slot, {});
}

void CoroutineProcess::begin(Slot slot, Input::Kind kind) {
  running_.resize(std::max(running_.size(), state_.slots.size()));
  invariant(!running_[slot], "a task runs one body at a time");
  Running& running = *(running_[slot] = std::make_unique<Running>(*this, slot));
  const auto body = kind == Input::Kind::Tick      ? run_task
                    : kind == Input::Kind::Release ? run_release
                    : kind == Input::Kind::Confirm ? run_confirm
                                                   : run_acquire;
  running.body = body(running.client);
  running.client.waiter_ = running.body.handle();
  ready_.push_back(slot);
}

void CoroutineProcess::resume(Slot slot) {
  Running& running = *running_[slot];
  state_.slots[slot].idle = SlotUse::Idle::No;
  running.client.waiter_.resume();
  if (!running.body.handle().done()) return;
  running.body.await_resume();
  running_[slot].reset();
  if (state_.slots[slot].kind == SlotUse::Kind::Once) close(slot);
}

Async<> CoroutineProcess::run_acquire(Client& client) {
  waiting::note_attempt(client.program_.state_, client.slot_, true);
  const Grant grant = co_await client.program_.setup_.protocol.acquire(client);
  waiting::note_attempt(client.program_.state_, client.slot_, false);
  client.ask({.kind = Action::Kind::Return, .held = grant.held, .fencing_token = grant.fencing_token});
}

Async<> CoroutineProcess::run_confirm(Client& client) {
  const bool is_confirmed = co_await client.program_.setup_.protocol.confirm(client);
  client.ask({.kind = Action::Kind::Return, .held = is_confirmed});
}

Async<> CoroutineProcess::run_release(Client& client) {
  const Protocol& protocol = client.program_.setup_.protocol;
  if (protocol.release != nullptr) co_await protocol.release(client);
  client.ask({.kind = Action::Kind::Return});
}

Async<> CoroutineProcess::run_task(Client& client) {
  const TaskBody body = client.use().body;
  const bool goes_on = co_await body(client);
  SlotUse& use = client.program_.state_.slots[client.slot_];
  if (!goes_on) use.kind = SlotUse::Kind::Once;
  if (use.kind != SlotUse::Kind::Repeating) co_return;
  client.note_idle();
  client.ask({.kind = Action::Kind::Rest});
}

}  // namespace locklab
