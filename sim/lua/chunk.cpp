#include "sim/lua/chunk.hpp"
#include <algorithm>
#include <cstring>
#include <lua.hpp>
#include "results/errors.hpp"

namespace locklab::lua {
namespace {

static_assert(LUA_VERSION_NUM == 501, "this reads the bytecode of Lua 5.1");

enum class Op : uint8_t {
  GetTable = 6,
  SetTable = 9,
  Jump = 22,
  Equal = 23,
  Less = 24,
  LessOrEqual = 25,
  Call = 28,
  TailCall = 29,
  ForLoop = 31,
  Vararg = 37,
};

struct Instruction {
  uint32_t bits;

  Op op() const { return static_cast<Op>(bits & 63U); }
  uint32_t b() const { return bits >> 23U; }
  uint32_t c() const { return bits >> 14U & 511U; }
  /// How far from the next instruction it may go on.
  int jump() const { return op() == Op::Jump || op() == Op::ForLoop ? static_cast<int>(bits >> 14U) - 131'071 : 0; }
};

/// The last position from which the function may still come to read `...`, or -1.
int last_before_varargs(const std::vector<Instruction>& code) {
  int last = -1;
  for (int at = 0; at < std::ssize(code); ++at) {
    const Instruction instruction = code[static_cast<size_t>(at)];
    if (instruction.op() == Op::Vararg) last = at;
  }
  for (int at = last + 1; at < std::ssize(code); ++at) {
    if (at + 1 + code[static_cast<size_t>(at)].jump() <= last) last = at;
  }
  return last;
}

using Constants = std::vector<std::optional<double>>;

Site::Operand operand(uint32_t field, const Constants& constants) {
  if (field < 256) return {.local = static_cast<int>(field) + 1};
  return {.number = field - 256 < constants.size() ? constants[field - 256] : std::nullopt};
}

Site site_of(Instruction instruction, const Constants& constants, bool reads_varargs) {
  const Site::Operand b = operand(instruction.b(), constants);
  const Site::Operand c = operand(instruction.c(), constants);
  switch (instruction.op()) {
    case Op::GetTable: return {.kind = Site::Kind::Indexes, .left = c};
    case Op::SetTable: return {.kind = Site::Kind::Indexes, .left = b};
    case Op::Equal: return {.kind = Site::Kind::Equals, .left = b, .right = c};
    case Op::Less:
    case Op::LessOrEqual: return {.kind = Site::Kind::Orders, .left = b, .right = c};
    case Op::Call:
      return {.kind = Site::Kind::Call, .discards = instruction.c() == 1, .hides_values = reads_varargs};
    case Op::TailCall: return {.kind = Site::Kind::Call};
    default: return {};
  }
}

class Renumberer {
 public:
  Renumberer(std::string& bytecode, std::vector<Site>& sites) : bytes_(bytecode), sites_(sites) {}

  void function() {
    skip_string();
    renumber({});  // the line that it begins on, which then tells it from every other function
    at_ += sizeof(int) + 4;
    std::vector<Instruction> code(count());
    for (Instruction& instruction : code) instruction = take<Instruction>();
    const Constants constants = take_constants();
    for (size_t inner = count(); inner > 0; --inner) function();

    invariant(count() == code.size(), "each instruction has a line");
    const int last_hidden = last_before_varargs(code);
    int at = 0;
    for (const Instruction instruction : code) renumber(site_of(instruction, constants, at++ < last_hidden));
    for (size_t local = count(); local > 0; --local, at_ += 2 * sizeof(int)) skip_string();
    for (size_t upvalue = count(); upvalue > 0; --upvalue) skip_string();
  }

 private:
  static constexpr size_t kHeaderSize = 12;

  template <class T>
  T take() {
    invariant(at_ + sizeof(T) <= bytes_.size(), "bytecode is whole");
    T value;
    std::memcpy(&value, &bytes_[at_], sizeof value);
    at_ += sizeof value;
    return value;
  }
  size_t count() { return static_cast<size_t>(take<int>()); }
  void skip_string() {
    const auto size = take<size_t>();
    at_ += size;
  }

  Constants take_constants() {
    Constants constants(count());
    for (std::optional<double>& constant : constants) {
      const char type = take<char>();
      if (type == LUA_TBOOLEAN) take<char>();
      if (type == LUA_TNUMBER) constant = take<lua_Number>();
      if (type == LUA_TSTRING) skip_string();
    }
    return constants;
  }

  void renumber(Site site) {
    const auto position = static_cast<int>(sites_.size());
    site.line = static_cast<uint32_t>(take<int>());
    std::memcpy(&bytes_[at_ - sizeof position], &position, sizeof position);
    sites_.push_back(site);
  }

  std::string& bytes_;
  std::vector<Site>& sites_;
  size_t at_ = kHeaderSize;
};

}  // namespace

void number_instructions(std::string& bytecode, std::vector<Site>& sites) {
  Renumberer(bytecode, sites).function();
}

}  // namespace locklab::lua
