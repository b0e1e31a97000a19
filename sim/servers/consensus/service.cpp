#include "sim/servers/consensus/service.hpp"
#include <fmt/format.h>
#include "results/text.hpp"

namespace locklab::consensus {
namespace {

std::string describe(const Command& command) {
  Command words;
  for (const std::string& word : command) words.push_back(word.empty() ? "\"\"" : shortened(word, 60));
  return fmt::format("{}", fmt::join(words, " "));
}

std::string first_word(const Command& command) { return command.at(0); }

std::vector<Part> parts_of(const Value& value) {
  if (value.text == kOwner || value.text == kContainer) return {};
  return {{value.text == kOwned ? Part::Kind::Lease : Part::Kind::Data, "", value.items.at(0).text}};
}

}  // namespace

Value dispatch(const std::map<std::string, Operation>& operations, const Command& command, Keyspace& keys) {
  const auto found = operations.find(lower_case(command.at(0)));
  if (found == operations.end()) {
    std::vector<std::string> known;
    known.reserve(operations.size());
    for (const auto& [name, operation] : operations) known.push_back(name);
    throw BadInput(unknown_name("command", shortened(command[0], 60), known));
  }
  const Operation& operation = found->second;
  if (command.size() < operation.least_words || command.size() > operation.most_words)
    throw BadInput(fmt::format("write: {} {}", found->first, operation.usage));
  if (keys.request.subscription != kNo<Slot> && !operation.can_be_watched)
    throw BadInput(found->first + " sets no watch");
  return operation.run(command, keys);
}

int64_t whole_number(const std::string& text, int64_t least, int64_t most) {
  const int64_t number = plain_integer(text).value_or(least - 1);
  if (number < least || number > most) {
    throw BadInput(
        fmt::format(R"(expected a whole number from {} to {}, found "{}")", least, most, shortened(text, 40)));
  }
  return number;
}

ServerModel service_model(std::string name, std::string lease, Value (*execute)(const Command&, Keyspace&)) {
  return {.name = std::move(name),
          .execute = execute,
          .parts = parts_of,
          .failure = {.persistence = Persistence::Always,
                      .evicts = false,
                      .expires_by_wall_clock = false,
                      .is_one_service = true,
                      .resumes_sessions = true},
          .wording = {.describe = describe,
                      .nickname = first_word,
                      .caption = first_word,
                      .may_be_lock = [](const Value& value, bool /*expires*/) { return value.text == kOwned; },
                      .lease = std::move(lease),
                      .acquire_is_one_wait = true}};
}

}  // namespace locklab::consensus
