#include "sim/code/client.hpp"

#include <fmt/format.h>

#include "sim/code/coroutine_process.hpp"
#include "sim/code/waiting.hpp"

namespace locklab {
namespace {

Range not_negative(Range range) { return {std::max(range.low, 0ms), std::max({range.low, range.high, 0ms})}; }

template <class T>
T param_as(const Setup& setup, const std::string& name) {
  const auto param = setup.params.find(name);
  if (param == setup.params.end() || !std::holds_alternative<T>(param->second)) {
    throw BadInput(fmt::format(R"({} reads the parameter "{}", but declares none of that name and type)",
                               setup.protocol.name, name));
  }
  return std::get<T>(param->second);
}

}  // namespace

Timer::Timer(Client& client, Duration length) : client_(client), slot_(client.start_timer(Range(length))) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken invariant throws
Timer::~Timer() { client_.close(slot_); }

Wait<bool> Timer::expired() const { return client_.has_expired(slot_); }

const SlotUse& Client::use() const { return program_.state_.slots[slot_]; }
std::string Client::key() const { return use().key; }
std::string Client::token() const { return use().token; }
std::string Client::id() const { return program_.setup_.name(program_.contender(use().thread)); }
uint32_t Client::nodes() const { return program_.setup_.servers.nodes; }
void Client::note_read(const std::string& param) const {
  program_.params_read_ |= program_.setup_.param_bit(param);
}

Duration Client::duration(const std::string& param) const {
  note_read(param);
  return param_as<Duration>(program_.setup_, param);
}

bool Client::flag(const std::string& param) const {
  note_read(param);
  return param_as<bool>(program_.setup_, param);
}

Duration Client::granted_session(Duration asked) const { return program_.setup_.servers.granted_session(asked); }

Value& Client::state(const std::string& name) { return program_.state_.states[use().thread][name]; }
Value& Client::shared(const std::string& name) { return program_.state_.shared[name]; }

ScriptProcess& Client::script() const { return *program_.script_; }

std::string Client::new_token() {
  Tokens& tokens = program_.state_.tokens.at(use().thread);
  return tokens.name(tokens.spare.empty() ? ++tokens.made : tokens.spare.extract(tokens.spare.begin()).value());
}

void Client::refuse(const std::string& cause) const {
  // A script names the place itself.
  throw BadInput(program_.script_ ? cause : program_.setup_.protocol.name + ": " + cause);
}

void Client::ask(Action action) {
  action.slot = slot_;
  action.thread = use().thread;
  action.line = line_;
  program_.actions_.push_back(action);
}

NodeId Client::node_at(uint32_t position) const {
  if (position >= nodes()) refuse(fmt::format("it calls node {}, but servers.nodes is {}", position + 1, nodes()));
  return id_at<NodeId>(position);
}

// A connection has a name only from the first command that leaves something on it. Until then it could be any.
std::string Client::connection_for(const Command& command) {
  const Protocol& protocol = program_.setup_.protocol;
  if (!protocol.has_connections) return "";
  uint32_t& number = program_.state_.slots[slot_].connection;
  const auto needs_connection = protocol.server->needs_connection;
  if (number == 0 && needs_connection != nullptr && needs_connection(command))
    number = ++program_.state_.connections;
  return number == 0 ? "" : fmt::format("{}/{}", program_.state_.process, number);
}

void Client::note_idle() {
  if (!program_.state_.attempts.empty()) program_.state_.slots[slot_].idle = SlotUse::Idle::Untold;
}

void Client::ask_server(Request request) {
  const Protocol& protocol = program_.setup_.protocol;
  Symbols& symbols = program_.symbols_;
  if (!program_.state_.attempts.empty()) waiting::note_call(program_.state_, slot_, request.words, request.node);
  std::string connection = connection_for(request.words);
  const ServerRequest order{std::move(request.words), line_, std::move(connection), request.subscription};
  const std::optional<Duration> wait = protocol.server->own_wait(order);
  const bool leaves_state = !order.connection.empty() && !protocol.server->on_disconnect.empty();
  const bool may_block = wait || (protocol.has_connections && protocol.server->failure.has_connection_locks);
  ask({.kind = Action::Kind::Call,
       .node = request.node ? node_at(*request.node) : kNo<NodeId>,
       // A failed call closes its connection, and a blocked command may end when nobody waits for it.
       .ignores_reply = request.ignores_reply && order.connection.empty() && !may_block && !request.quorum,
       .may_be_kept_waiting = may_block && !wait && order.connection.empty() && !program_.setup_.is_format_1,
       .command = symbols.id_of(order),
       .on_disconnect = leaves_state
                            ? symbols.id_of(ServerRequest{protocol.server->on_disconnect, 0, order.connection})
                            : kNo<CommandId>,
       .quorum = request.quorum ? symbols.values.id_of(*request.quorum) : kNo<ValueId>,
       .time = Range(wait.value_or(0ms))});
}

Wait<Value> Client::call(const Request& request) {
  ask_server(request);
  return Wait<Value>(*this);
}

Wait<void> Client::sleep(Duration low, Duration high) {
  note_idle();
  ask({.kind = Action::Kind::Sleep, .time = not_negative({low, high})});
  return Wait<void>(*this);
}

Wait<Value> Client::wait(const Until& until) {
  if (until.subscription != kNo<Slot>) {
    std::vector<Value>& messages = program_.state_.slots[until.subscription].messages;
    if (!messages.empty()) {
      answer_ = std::move(messages.front());
      messages.erase(messages.begin());
      return Wait<Value>(*this, true);
    }
  }
  program_.state_.slots[slot_].awaits = until.subscription;
  note_idle();
  Until ways = until;
  if (until.time_left && until.time_left->kind != Value::Kind::Unknown) {
    ways.add_length(Range(Duration(until.time_left->number)));
    ways.time_left.reset();
  } else if (until.time_left) {
    ask({.kind = Action::Kind::AlsoUntilExpiry,
         .time = {Duration(until.time_left->least()), Duration(until.time_left->number)}});
  }
  if (ways.length) ask({.kind = Action::Kind::Sleep, .time = not_negative(*ways.length)});
  for (const Slot timer : until.timers) ask({.kind = Action::Kind::AlsoUntilTimer, .timer = timer});
  ask({.kind = Action::Kind::Await, .awaits_expiry = ways.time_left.has_value()});
  return Wait<Value>(*this);
}

Slot Client::start_timer(Range length) {
  const Slot timer = program_.open({.kind = SlotUse::Kind::Timer});
  ask({.kind = Action::Kind::StartTimer, .timer = timer, .time = not_negative(length)});
  return timer;
}

Wait<bool> Client::has_expired(Slot timer) {
  ask({.kind = Action::Kind::ReadTimer, .timer = timer});
  return Wait<bool>(*this);
}

Slot Client::open_subscription() {
  const Slot slot = program_.open({.kind = SlotUse::Kind::Subscription, .thread = use().thread});
  program_.actions_.push_back({.kind = Action::Kind::OpenSubscription, .slot = slot, .thread = use().thread});
  return slot;
}

Wait<Duration> Client::now() {
  ask({.kind = Action::Kind::ReadClock});
  return Wait<Duration>(*this);
}

Wait<Duration> Client::wall() {
  ask({.kind = Action::Kind::ReadWallClock});
  return Wait<Duration>(*this);
}

Slot Client::open_task(SlotUse::Kind kind, const std::string& name, TaskBody body) {
  return program_.open({kind, use().thread, name, body, key(), token()});
}

Slot Client::start_task(const std::string& name, TaskBody body) {
  const Slot slot = open_task(SlotUse::Kind::Once, name, body);
  program_.actions_.push_back({.kind = Action::Kind::Spawn,
                               .slot = slot,
                               .thread = use().thread,
                               .name = program_.symbols_.values.id_of(Value::string(name))});
  program_.begin(slot, Input::Kind::Tick);
  return slot;
}

Slot Client::start_repeating(const std::string& name, Duration period, TaskBody body, bool fixed_rate) {
  if (period < 1ms) refuse(fmt::format("it repeats its {} with a period under 1 ms", name));
  const Slot slot = open_task(SlotUse::Kind::Repeating, name, body);
  Client(program_, slot).note_idle();
  program_.actions_.push_back({.kind = Action::Kind::Repeat,
                               .slot = slot,
                               .thread = use().thread,
                               .fixed_rate = fixed_rate,
                               .name = program_.symbols_.values.id_of(Value::string(name)),
                               .time = Range(period)});
  return slot;
}

void Client::spawn(const std::string& name, TaskBody body) {
  cancel(name);
  start_task(name, body);
}

void Client::every(const std::string& name, Duration period, TaskBody body, bool fixed_rate) {
  cancel(name);
  start_repeating(name, period, body, fixed_rate);
}

void Client::keep_alive(const std::string& name, Duration period, const Command& command, TaskBody on_gone) {
  every(name, period, on_gone);
  program_.actions_.back().command = program_.symbols_.id_of(ServerRequest{command});
}

void Client::cancel(const std::string& name) {
  for (const Slot slot : ids(program_.state_.slots)) {
    const SlotUse& other = program_.state_.slots[slot];
    if (other.body != nullptr && other.thread == use().thread && other.name == name) return close(slot);
  }
}

void Client::close(Slot slot) {
  if (slot != slot_) return program_.close(slot);
  program_.state_.slots[slot].kind = SlotUse::Kind::Once;
}

Wait<void> Client::join(Slot task) {
  if (task == slot_) refuse("a task cannot wait for its own end");
  program_.state_.slots[slot_].awaits = task;
  return Wait<void>(*this);
}

Wait<void> Client::lock(const std::string& mutex) {
  const bool was_free = program_.state_.locked_mutexes.insert(mutex).second;
  if (!was_free) {
    program_.state_.mutex_queue.emplace_back(mutex, slot_);
    note_idle();
  }
  return Wait<void>(*this, was_free);
}

void Client::unlock(const std::string& mutex) {
  auto& queue = program_.state_.mutex_queue;
  const auto next = std::ranges::find(queue, mutex, &std::pair<std::string, Slot>::first);
  if (next == queue.end()) {
    program_.state_.locked_mutexes.erase(mutex);
    return;
  }
  program_.ready_.push_back(next->second);
  queue.erase(next);
}

void Client::lost() { ask({.kind = Action::Kind::Lost}); }

void Client::give_up() { ask({.kind = Action::Kind::GiveUp}); }

void Client::disconnect() {
  program_.state_.slots[slot_].connection = 0;
  ask({.kind = Action::Kind::Disconnect});
}

}  // namespace locklab
