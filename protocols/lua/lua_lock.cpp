#include "protocols/lua/lua_lock.hpp"
#include <fmt/format.h>
#include <map>
#include <nlohmann/json.hpp>

#include "protocols/lua/process.hpp"
#include "results/errors.hpp"
#include "results/text.hpp"
#include "sim/servers/sql/syntax.hpp"

namespace locklab::protocols {
namespace {

constexpr size_t kLargestSource = 1'000'000;

/// The text as an editor shows it, and as a trace can hold it.
std::string cleaned(const std::string& file, std::string source) {
  if (source.size() > kLargestSource) throw BadInput(file + ": the file is over 1 MB");
  if (source.starts_with(LUA_SIGNATURE[0])) throw BadInput(file + ":1: bytecode is not allowed; give the source");
  if (source.find('\0') != std::string::npos) throw BadInput(file + ":1: this is not plain text; save it as UTF-8");
  if (source.starts_with("\xEF\xBB\xBF")) source.erase(0, 3);
  if (source.starts_with("#!")) source.insert(0, "--");
  return nlohmann::json::parse(
      nlohmann::json(source).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

/// Reads the table that the file returns.
class Definition {
 public:
  Definition(lua_State* state, Protocol& protocol) : lua_(state), protocol_(protocol) {}

  void read() {
    if (!lua_istable(lua_, -1)) fail("return", "the file must end with: return { acquire = ..., release = ... }");
    for_each_field("", [&](const std::string& key) { read_field(key); });
    if (protocol_.acquire == nullptr) fail("return", "the lock has no function acquire");
    std::ranges::sort(protocol_.params, {}, &Param::name);
  }

 private:
  /// A table does not know its lines, so this names the last line that has the word.
  [[noreturn]] void fail(const std::string& word, const std::string& cause) const {
    const std::string& source = protocol_.source;
    size_t at = source.rfind(word + " =");
    at = std::min(at != std::string::npos ? at : source.rfind(word), source.size());
    throw BadInput(protocol_.place(static_cast<uint32_t>(std::count(source.data(), source.data() + at, '\n')) + 1) +
                   ": " + cause);
  }

  void expect(int type, const std::string& key) const {
    if (lua_type(lua_, -1) != type)
      fail(key,
           fmt::format("{} must be a {}, and is a {}", key, lua_typename(lua_, type), luaL_typename(lua_, -1)));
  }

  /// `visit` finds the field's value on top of the stack.
  void for_each_field(const std::string& name, const std::function<void(const std::string&)>& visit) const {
    expect(LUA_TTABLE, name);
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (lua_type(lua_, -2) != LUA_TSTRING)
        fail(name.empty() ? "return" : name, "each item of this table needs a name");
      visit(lua::text_at(lua_, -2));
    }
  }

  std::string text(const std::string& key) const {
    expect(LUA_TSTRING, key);
    return printable(shortened(lua::text_at(lua_, -1), 200));
  }

  uint32_t count(const std::string& key, uint32_t least, uint32_t most) const {
    expect(LUA_TNUMBER, key);
    const double number = lua_tonumber(lua_, -1);
    if (!(number >= least && number <= most) || number != static_cast<uint32_t>(number)) {
      fail(key, fmt::format("{} must be a whole number from {} to {}", key, least, most));
    }
    return static_cast<uint32_t>(number);
  }

  void read_field(const std::string& key) {
    if (key == "acquire" || key == "release" || key == "confirm") {
      expect(LUA_TFUNCTION, key);
      if (key == "acquire") protocol_.acquire = lua::Process::acquire;
      if (key == "release") protocol_.release = lua::Process::release;
      if (key == "confirm") protocol_.confirm = lua::Process::confirm;
    } else if (key == "name" || key == "summary") {
      (key == "name" ? protocol_.name : protocol_.summary) = text(key);
    } else if (key == "leaves_out") {
      expect(LUA_TSTRING, key);
      protocol_.leaves_out = printable(shortened(lua::text_at(lua_, -1), 600));
    } else if (key == "servers") {
      for_each_field(key, [&](const std::string& inner) { read_server_field(inner); });
    } else if (key == "params") {
      for_each_field(key, [&](const std::string& name) { read_param(name); });
    } else if (key == "timeout") {
      protocol_.timeout = duration(key);
      if (protocol_.timeout < 1ms) fail(key, "timeout must be 1ms or more");
    } else if (key == "alike") {
      expect(LUA_TBOOLEAN, key);
      protocol_.treats_clients_alike = lua_toboolean(lua_, -1) != 0;
    } else {
      fail(key, unknown_name("field", key,
                             {"name", "summary", "leaves_out", "servers", "params", "timeout", "alike", "acquire",
                              "release", "confirm"}));
    }
  }

  void read_server_field(const std::string& key) {
    if (key == "nodes") {
      protocol_.nodes = count(key, 1, kMostNodes);
    } else if (key == "replicas") {
      protocol_.replicas = count(key, 0, kMostReplicas);
    } else if (key == "kind") {
      protocol_.server = &server_kind(key);
    } else if (key == "schema") {
      read_schema(key);
    } else {
      fail(key, unknown_name("field", key, {"kind", "nodes", "replicas", "schema"}));
    }
  }

  const ServerModel& server_kind(const std::string& key) const {
    std::vector<std::string> known;
    for (const ServerModel* kind : server_models()) {
      if (known.emplace_back(kind->name) == lower_case(text(key))) return *kind;
    }
    fail(key, unknown_name("kind of server", text(key), known));
  }

  void read_schema(const std::string& key) {
    expect(LUA_TSTRING, key);
    protocol_.schema = sql_model::statements_in(lua::text_at(lua_, -1));
    try {
      for (const std::string& statement : protocol_.schema) sql_model::parse(statement);
    } catch (const BadInput& error) {
      fail(key, error.what());
    }
  }

  /// A text that begins with a digit and has a letter in it is meant as a duration.
  ParamValue param_value(const std::string& name) const {
    if (lua_isboolean(lua_, -1)) return lua_toboolean(lua_, -1) != 0;
    if (lua_type(lua_, -1) == LUA_TNUMBER) return lua_tonumber(lua_, -1);
    expect(LUA_TSTRING, name);
    const std::string value = lua::text_at(lua_, -1);
    if (value.empty() || std::isdigit(static_cast<unsigned char>(value[0])) == 0 || lua_isnumber(lua_, -1) != 0)
      return value;
    return duration(name);
  }

  Duration duration(const std::string& key) const {
    try {
      return parse_duration(lua::text_at(lua_, -1));
    } catch (const BadInput& error) {
      fail(key, key + ": " + error.what());
    }
  }

  void read_param(const std::string& name) {
    ParamValue value = param_value(name);
    if (name == "ttl" && !std::holds_alternative<Duration>(value)) {
      fail(name, R"(params.ttl must be a duration with a unit, as in "30s"; the code then gets it in ms)");
    }
    for (const Param& other : protocol_.params) {
      if (lower_case(other.name) == lower_case(name)) fail(name, "two parameters differ only in their capitals");
    }
    protocol_.params.push_back({name, [value = std::move(value)](const Params&) { return value; }, 0ms});
  }

  lua_State* lua_;
  Protocol& protocol_;
};

}  // namespace

Protocol lua_lock(const std::string& file, std::string source) {
  Protocol protocol{.name = file.substr(0, file.rfind('.')),
                    .summary = "a lock in Lua",
                    .file = file,
                    .source = cleaned(file, std::move(source))};
  protocol.new_runtime = [](const Setup& setup) {
    return std::make_unique<lua::LuaRuntime>(setup.protocol.file, setup.protocol.source, &setup);
  };

  lua::LuaRuntime runtime(file, protocol.source, nullptr);
  const lua::Process process(runtime);
  process.push(runtime.state(), lua::Process::kLock);
  Definition(runtime.state(), protocol).read();
  // Nothing tells which commands the code is going to send, so it may send any.
  protocol.has_connections = protocol.server->needs_connection != nullptr;
  protocol.counts_replicas = protocol.server->counts_replicas;
  return protocol;
}

}  // namespace locklab::protocols
