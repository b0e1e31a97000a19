#include "results/document.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <sstream>

#include <utility>
#include "results/files.hpp"

namespace locklab {
namespace {

constexpr size_t kDeepestNesting = 32;
constexpr size_t kMostKeys = 256;
/// A trace at the limit on a file's size has fewer.
constexpr size_t kMostValues = 12'000'000;
constexpr size_t kMostContainers = 1'500'000;
/// Past this many, only each object's and list's own line is noted.
constexpr size_t kMostLinesNoted = 500'000;

std::string child_path(const std::string& parent, const std::string& key) {
  return parent.empty() || key.empty() ? parent + key : parent + "." + key;
}

std::string parent_path(const std::string& path) {
  const size_t dot = path.rfind('.');
  return dot == std::string::npos ? "" : path.substr(0, dot);
}

/// People leave a comma after the last item, as their languages allow. It becomes a space.
std::string without_last_commas(std::string text) {
  size_t last = 0;
  size_t before_last = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      at += std::min(rest[1] == '/' ? rest.find('\n') : std::min(rest.find("*/", 2), rest.size()) + 1, rest.size());
      continue;
    }
    if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) continue;
    if ((rest[0] == '}' || rest[0] == ']') && text[last] == ',' && text[before_last] != '{' &&
        text[before_last] != '[')
      text[last] = ' ';
    before_last = std::exchange(last, at);
    if (rest[0] != '"') continue;
    for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2U : 1U;
  }
  return text;
}

/// Builds the JSON as the parser reads, and notes the line of each value.
class Builder : public Json::json_sax_t {
 public:
  Builder(std::string_view text, const std::string& source, Json& root, std::map<std::string, size_t>& lines)
      : text_(text), stream_(without_last_commas(std::string(text))), source_(source), root_(root), lines_(lines) {}

  void run() { Json::sax_parse(stream_, this, Json::input_format_t::json, true, /*ignore_comments=*/true); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& value) override { return add(value); }
  bool start_object(size_t /*size*/) override { return add(Json::object()); }
  bool start_array(size_t /*size*/) override { return add(Json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    if (unread_depth_ != 0) {
      --unread_depth_;
      return true;
    }
    open_.pop_back();
    return true;
  }

  bool key(string_t& name) override {
    if (unread_depth_ != 0) return true;
    key_ = lower_case(name);
    const Open& parent = open_.back();
    if (parent.json->size() >= kMostKeys) fail(fmt::format("an object has more than {} keys", kMostKeys));
    const std::string path = child_path(parent.path, key_);
    if (parent.json->contains(key_)) {
      fail(fmt::format("{}: the key is repeated; it is first on line {}", path, lines_[path]));
    }
    if (lines_.size() < kMostLinesNoted) lines_[path] = line();
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& error) override {
    if (text_.find_first_not_of(" \t\r\n") == std::string_view::npos) fail("the file is empty");
    if (text_.find('\0') != std::string_view::npos) fail("this is not UTF-8 text; save it as UTF-8");
    if (position > text_.size()) fail("the file ends in the middle of the JSON; was it cut off?");
    const std::string what = error.what();
    const size_t detail = what.find(" - ");
    fail("not valid JSON: " + what.substr(detail == std::string::npos ? what.find(' ') + 1 : detail + 3, 200));
  }

 private:
  struct Open {
    Json* json;
    std::string path;
    bool is_unread = false;
  };

  [[noreturn]] void refuse_nesting() { fail(fmt::format("the JSON is nested more than {} deep", kDeepestNesting)); }

  bool add(Json value) {
    // A trace's steps are most of it, and are there for people: a replay works them out again.
    if (!open_.empty() && open_.back().is_unread) {
      if (value.is_structured() && ++unread_depth_ >= kDeepestNesting) refuse_nesting();
      return true;
    }
    containers_ += value.is_structured() ? 1U : 0U;
    if (++values_ > kMostValues || containers_ > kMostContainers) {
      fail(fmt::format("the JSON has more than {} values, or {} lists and objects", with_commas(kMostValues),
                       with_commas(kMostContainers)));
    }
    Open added{&root_, ""};
    if (!open_.empty()) {
      Json& parent = *open_.back().json;
      added.path = child_path(open_.back().path, parent.is_array() ? std::to_string(parent.size()) : key_);
      added.json = parent.is_array() ? &parent.emplace_back() : &parent[key_];
    }
    *added.json = std::move(value);
    if (!added.json->is_structured()) return true;
    if (open_.size() >= kDeepestNesting) refuse_nesting();
    added.is_unread = added.json->is_array() && (added.path == "steps" || added.path == "trace.steps");
    if (!open_.empty()) lines_.emplace(added.path, line());
    open_.push_back(std::move(added));
    return true;
  }

  size_t line() {
    const size_t read =
        text_.size() - static_cast<size_t>(std::max<std::streamsize>(stream_.rdbuf()->in_avail(), 0));
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n' ? 1U : 0U;
    return line_;
  }

  [[noreturn]] void fail(const std::string& cause) {
    throw BadInput(fmt::format("{}:{}: {}", source_, line(), cause));
  }

  std::string_view text_;
  std::istringstream stream_;
  const std::string& source_;
  Json& root_;
  std::map<std::string, size_t>& lines_;
  std::vector<Open> open_;
  std::string key_;
  size_t values_ = 0;
  size_t containers_ = 0;
  size_t unread_depth_ = 0;
  size_t counted_ = 0;
  size_t line_ = 1;
};

Json& descend(Json& parent, const std::string& key, const std::string& origin) {
  if (key.empty()) throw BadInput(fmt::format("{}: a part of the key is empty", origin));
  if (parent.is_object() || parent.is_null()) return parent[key];
  if (!parent.is_array()) {
    throw BadInput(fmt::format(R"({}: {} is one value, with no "{}" inside)", origin, parent.dump(), key));
  }
  for (size_t position = 0; position < parent.size(); ++position) {
    if (key == std::to_string(position)) return parent[position];
  }
  throw BadInput(
      fmt::format(R"({}: "{}" is no position in a list of {}; count from 0)", origin, key, parent.size()));
}

}  // namespace

Document Document::parse(std::string_view text, std::string source) {
  Document document;
  document.source_ = std::move(source);
  Builder(text, document.source_, document.root_, document.lines_).run();
  return document;
}

Document Document::read(const std::filesystem::path& file) { return parse(read_file(file), file.string()); }

Document Document::part(const std::string& key) const {
  Document inner;
  inner.root_ = Field(*this).require(key).json();
  inner.source_ = source_;
  inner.prefix_ = child_path(prefix_, key);
  inner.lines_ = lines_;
  return inner;
}

void Document::set(const std::string& path, Json value, const std::string& origin) {
  std::vector<std::string> keys;
  boost::split(keys, lower_case(path), [](char c) { return c == '.'; });
  if (keys.size() > kDeepestNesting) throw BadInput(fmt::format("{}: the key has too many parts", origin));
  Json* target = &root_;
  std::string reached;
  for (const std::string& key : keys) {
    target = &descend(*target, key, origin);
    reached = child_path(reached, key);
    if (target->is_null()) origins_[reached] = origin;
  }
  *target = std::move(value);
  origins_[reached] = origin;
}

void Document::erase(const std::string& object, const std::string& key) {
  if (object.empty()) root_.erase(key);
  if (root_.contains(object) && root_[object].is_object()) root_[object].erase(key);
}

std::string Document::place(const std::string& path) const {
  const std::string whole = child_path(prefix_, path);
  const std::string suffix = whole.empty() ? "" : ": " + whole;
  for (std::string part = path; !part.empty(); part = parent_path(part)) {
    if (origins_.contains(part)) return origins_.at(part) + suffix;
    const auto line = lines_.find(child_path(prefix_, part));
    if (line != lines_.end()) return fmt::format("{}:{}{}", source_, line->second, suffix);
  }
  return source_ + suffix;
}

void Field::fail(std::string_view cause) const {
  throw BadInput(fmt::format("{}: {}", document_->place(path_), cause));
}

void Field::expect(bool is_right, std::string_view wanted) const {
  if (is_right) return;
  const std::string shape = json_->is_array() ? "a list" : "an object";
  fail(fmt::format(
      "expected {}, found {}", wanted,
      json_->is_structured() ? shape : json_->dump(-1, ' ', false, Json::error_handler_t::replace).substr(0, 60)));
}

std::optional<Field> Field::find(const std::string& key) const {
  expect(json_->is_object(), "an object");
  const auto found = json_->find(key);
  if (found == json_->end()) return std::nullopt;
  return Field(*document_, *found, child_path(path_, key));
}

Field Field::require(const std::string& key) const {
  const std::optional<Field> field = find(key);
  if (!field) fail(fmt::format(R"("{}" is missing)", key));
  return *field;
}

void Field::allow_only(const std::vector<std::string>& keys, std::string_view kind) const {
  expect(json_->is_object(), "an object");
  for (const auto& member : json_->items()) {
    if (std::ranges::count(keys, member.key()) == 0) {
      require(member.key()).fail(unknown_name(kind, member.key(), keys));
    }
  }
}

std::vector<Field> Field::items() const {
  expect(json_->is_array(), "a list");
  std::vector<Field> fields;
  for (const Json& item : *json_) {
    fields.push_back({*document_, item, child_path(path_, std::to_string(fields.size()))});
  }
  return fields;
}

std::string Field::text() const {
  expect(json_->is_string(), "text");
  return json_->get<std::string>();
}

bool Field::boolean() const {
  if (*json_ == "true" || *json_ == "false") return *json_ == "true";
  expect(json_->is_boolean(), "true or false");
  return json_->get<bool>();
}

int64_t Field::integer(int64_t least, int64_t most) const {
  const std::optional<int64_t> quoted = json_->is_string() ? plain_integer(trimmed(text())) : std::nullopt;
  const double number = json_->is_number() ? json_->get<double>()
                        : quoted           ? static_cast<double>(*quoted)
                                           : std::nan("");
  expect(
      number == std::floor(number) && number >= static_cast<double>(least) && number <= static_cast<double>(most),
      fmt::format("a whole number from {} to {}", least, most));
  return static_cast<int64_t>(number);
}

}  // namespace locklab
