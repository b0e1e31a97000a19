#include <fmt/format.h>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <unordered_map>
#include "results/errors.hpp"
#include "results/text.hpp"
#include "sim/servers/sql/syntax.hpp"
#include "sim/servers/sql/tokens.hpp"

namespace locklab::sql_model {
namespace {

using Shape = Expression::Kind;

Expression operation(std::string name, std::vector<Expression> parts) {
  return {Shape::Operation, 0, std::move(name), std::move(parts)};
}

class Parser {
 public:
  explicit Parser(const std::string& text) : text_(text), tokens_(tokens_of(text)) {}

  Statement read() && {
    read_.verb = boost::to_upper_copy(next().text);
    if (take("create")) {
      create();
    } else if (take("insert")) {
      insert();
    } else if (take("update")) {
      update();
    } else if (take("delete")) {
      remove();
    } else if (take("select")) {
      select();
    } else if (take("begin") || (take("start") && need("transaction"))) {
      read_.kind = Statement::Kind::Begin;
    } else if (!take("commit") && !take("rollback")) {
      fail("INSERT, UPDATE, DELETE, SELECT, BEGIN, COMMIT or ROLLBACK");
    }
    if (next().kind != Token::Kind::End) fail("the end of the statement");
    return std::move(read_);
  }

 private:
  const Token& next() const { return tokens_[at_]; }
  [[noreturn]] void fail(const std::string& wanted) const {
    not_modelled(fmt::format(R"("{}" in the place of {})", shortened(next().text, 40), wanted));
  }
  bool take(std::string_view word) {
    const bool is_next = next().kind != Token::Kind::Text && next().text == word;
    at_ += is_next ? 1 : 0;
    return is_next;
  }
  bool need(std::string_view word) {
    if (!take(word)) fail(boost::to_upper_copy(std::string(word)));
    return true;
  }
  std::string text_of(Token::Kind kind, const char* wanted) {
    if (next().kind != kind) fail(wanted);
    return tokens_[at_++].text;
  }
  std::string name() { return text_of(Token::Kind::Word, "a name"); }
  void table_name() {
    const size_t position = next().position;
    read_.table = name();
    read_.table_as_spelt = text_.substr(position + (text_[position] == '`' ? 1 : 0), read_.table.size());
  }
  int64_t number() { return std::stoll(text_of(Token::Kind::Number, "a number")); }

  template <class Item>
  std::vector<Item> list_of(Item (Parser::*item)()) {
    std::vector<Item> items{(this->*item)()};
    while (take(",")) items.push_back((this->*item)());
    return items;
  }
  template <class Item>
  std::vector<Item> in_brackets(Item (Parser::*item)(), std::optional<size_t> count = {}) {
    need("(");
    std::vector<Item> items = list_of(item);
    if (count && items.size() != *count)
      not_modelled(fmt::format("{} in brackets, in the place of {}", counted(items.size(), "item"), *count));
    need(")");
    return items;
  }
  int64_t size_or(int64_t by_default) {
    if (!take("(") || take(")")) return by_default;
    const int64_t size = number();
    need(")");
    return size;
  }

  int64_t unit_in_us() {
    static const std::map<std::string, int64_t> units{
        {"microsecond", 1}, {"second", 1'000'000}, {"minute", 60'000'000}, {"hour", 3'600'000'000}};
    if (!units.contains(next().text)) fail("MICROSECOND, SECOND, MINUTE or HOUR");
    return units.at(name());
  }
  Expression shifted(Expression time, int64_t sign) {
    Expression amount = sum();
    return {Shape::Shifted, sign * unit_in_us(), "", {std::move(time), std::move(amount)}};
  }
  Expression timestamp_add() {
    need("(");
    const int64_t unit = unit_in_us();
    need(",");
    const std::vector<Expression> parts = list_of(&Parser::expression);
    if (parts.size() != 2 || !take(")")) fail("TIMESTAMPADD(unit, amount, time)");
    return {Shape::Shifted, unit, "", {parts[1], parts[0]}};
  }
  Expression date_function(int64_t sign) {
    need("(");
    Expression time = expression();
    need(",");
    need("interval");
    time = shifted(std::move(time), sign);
    need(")");
    return time;
  }
  Expression term() {
    if (next().kind == Token::Kind::Number) return {Shape::Number, number()};
    if (next().kind == Token::Kind::Text) return {Shape::Text, 0, tokens_[at_++].text};
    if (next().text == "(") return in_brackets(&Parser::expression, 1).front();
    if (take("-")) return {Shape::Number, -number()};
    if (take("null")) return {};
    if (take("?")) {
      read_.parameters.push_back(tokens_[at_ - 1].position);
      return {Shape::Parameter, std::ssize(read_.parameters) - 1};
    }
    if (take("now") || take("current_timestamp")) return {Shape::Now, size_or(0)};
    if (take("utc_timestamp")) return {Shape::Now, size_or(0), "utc"};
    if (take("date_add")) return date_function(1);
    if (take("date_sub")) return date_function(-1);
    if (take("timestampadd")) return timestamp_add();
    if (take("if")) return operation("if", in_brackets(&Parser::expression, 3));
    if (take("values") || take("value")) return {Shape::Inserted, 0, in_brackets(&Parser::name, 1).front()};
    Expression column{Shape::Column, 0, text_of(Token::Kind::Word, "a value")};
    if (next().text == "(") not_modelled("the function " + column.text);
    return column;
  }
  Expression sum() {
    Expression left = term();
    for (std::string sign = next().text; take("+") || take("-"); sign = next().text) {
      left = take("interval") ? shifted(std::move(left), sign == "+" ? 1 : -1)
                              : operation(sign, {std::move(left), term()});
    }
    return left;
  }
  Expression comparison() {
    if (take("not")) return operation("not", {comparison()});
    Expression left = sum();
    if (take("is")) {
      const bool is_negated = take("not");
      need("null");
      left = operation("is null", {std::move(left)});
      return is_negated ? operation("not", {std::move(left)}) : left;
    }
    for (const char* sign : {"=", "<>", "!=", "<", "<=", ">", ">="}) {
      if (take(sign)) return operation(sign, {std::move(left), sum()});
    }
    return left;
  }
  Expression conjunction() {
    Expression left = comparison();
    return take("and") ? operation("and", {std::move(left), conjunction()}) : left;
  }
  Expression expression() {
    Expression left = conjunction();
    return take("or") ? operation("or", {std::move(left), expression()}) : left;
  }
  Assignment assignment() {
    std::string column = name();
    need("=");
    return {std::move(column), expression()};
  }

  void set_key(const std::string& column) {
    if (!read_.key.empty()) not_modelled("a second unique key; leave out what the lock does not use");
    read_.key = column;
  }
  Column typed_column() {
    static const std::map<std::string, int64_t> integers{{"tinyint", INT8_MAX},
                                                         {"smallint", INT16_MAX},
                                                         {"int", INT32_MAX},
                                                         {"integer", INT32_MAX},
                                                         {"bigint", INT64_MAX}};
    Column column{name()};
    column.may_update_itself = next().text == "timestamp" && !std::exchange(has_timestamp_, true);
    if (take("varchar") || take("char")) {
      column.most = size_or(1);
    } else if (take("datetime") || take("timestamp")) {
      const int64_t digits = size_or(0);
      if (digits == 1 || digits == 2) not_modelled("a time in tenths or hundredths of a second");
      column.type = digits == 0 ? Column::Type::WholeSeconds : Column::Type::FineTime;
    } else {
      if (!integers.contains(next().text)) fail("VARCHAR, CHAR, INT, BIGINT, DATETIME or TIMESTAMP");
      column = {column.name, Column::Type::Number, integers.at(name())};
      size_or(0);
    }
    return column;
  }
  bool takes_key() {
    if (take("primary")) return need("key");
    if (!take("unique")) return false;
    take("key");
    return true;
  }
  void definition() {
    if (takes_key()) {
      if (next().kind == Token::Kind::Word) name();
      return set_key(in_brackets(&Parser::name, 1).front());
    }
    Column& column = read_.columns.emplace_back(typed_column());
    while (next().text != "," && next().text != ")") {
      if (takes_key()) {
        set_key(column.name);
      } else if (take("default")) {
        column.by_default = term();
        column.may_update_itself = false;
      } else {
        column.may_be_null = !take("not");
        column.may_update_itself &= !column.may_be_null;
        need("null");
      }
    }
  }
  void create() {
    read_.kind = Statement::Kind::Create;
    need("table");
    table_name();
    need("(");
    for (definition(); take(",");) definition();
    need(")");
    if (std::ranges::count(read_.columns, read_.key, &Column::name) != 1)
      not_modelled("a table with no unique key");
  }
  void insert() {
    read_.kind = Statement::Kind::Insert;
    read_.ignores_duplicate = take("ignore");
    need("into");
    table_name();
    const std::vector<std::string> columns =
        next().text == "(" ? in_brackets(&Parser::name) : std::vector<std::string>{};
    need("values");
    for (Expression& value :
         in_brackets(&Parser::expression, columns.empty() ? std::nullopt : std::optional(columns.size()))) {
      read_.values.push_back({columns.empty() ? "" : columns[read_.values.size()], std::move(value)});
    }
    if (take("on") && need("duplicate") && need("key") && need("update"))
      read_.changes = list_of(&Parser::assignment);
  }
  void where() {
    need("where");
    read_.where = expression();
  }
  void update() {
    read_.kind = Statement::Kind::Update;
    table_name();
    need("set");
    read_.changes = list_of(&Parser::assignment);
    where();
  }
  void remove() {
    read_.kind = Statement::Kind::Delete;
    need("from");
    table_name();
    where();
  }
  void select() {
    read_.kind = Statement::Kind::Select;
    if (!take("*")) read_.selected = list_of(&Parser::name);
    need("from");
    table_name();
    where();
    read_.is_for_update = take("for") && need("update");
    if (read_.is_for_update && take("nowait")) {
      read_.lock_wait = 0s;
    } else if (read_.is_for_update && take("wait")) {
      read_.wait_position = tokens_[at_ - 1].position;
      read_.lock_wait = std::min<int64_t>(number(), kLongestDuration / 1s) * 1s;
    }
  }

  const std::string& text_;
  const std::vector<Token> tokens_;
  bool has_timestamp_ = false;
  size_t at_ = 0;
  Statement read_;
};

}  // namespace

std::shared_ptr<const Statement> parse(const std::string& text) {
  constexpr size_t kMostKept = 1'000;
  thread_local std::unordered_map<std::string, std::shared_ptr<const Statement>> kept;
  if (const auto known = kept.find(text); known != kept.end()) return known->second;
  if (kept.size() == kMostKept) kept.clear();
  return kept.emplace(text, std::make_shared<Statement>(Parser(text).read())).first->second;
}

}  // namespace locklab::sql_model
