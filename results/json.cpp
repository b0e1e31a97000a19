#include "results/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace locklab {
namespace {

constexpr int64_t kLargestValue = int64_t{1} << 38;

Json choice_json(const ChoiceId& label, const Choice& choice, const Trace& trace) {
  Json json{{"choice", name_of(label.kind)}};
  if (label.fault != kNo<FaultKind>) json["fault"] = name_of(label.fault);
  if (label.client != kNo<ClientId>) json["client"] = trace.lanes.at(index(label.client)).name;
  if (label.round != 0) json["round"] = label.round;
  if (label.phase != kNo<Phase>) json["phase"] = name_of(label.phase);
  if (label.number != 0) json["number"] = label.number;
  if (label.node != kNo<NodeId>) json["node"] = index(label.node) + 1;
  if (label.item != 0) json["item"] = label.item;
  if (choice.value) json["value"] = *choice.value;
  if (choice.tie != 0) json["tie"] = choice.tie;
  return json;
}

ChoiceId read_label(const Field& field, const std::vector<std::string>& clients,
                    const std::map<std::string, ClientId>& ids) {
  ChoiceId label{.kind = field.require("choice").name<ChoiceKind>("choice")};
  if (const auto fault = field.find("fault")) label.fault = fault->name<FaultKind>("fault");
  if (label.is_of_a_fault()) field.require("fault");
  if (const auto client = field.find("client")) {
    if (!ids.contains(client->text())) client->fail(unknown_name("client", client->text(), clients));
    label.client = ids.at(client->text());
  }
  if (const auto round = field.find("round")) label.round = static_cast<uint16_t>(round->integer(1, UINT16_MAX));
  if (const auto phase = field.find("phase")) label.phase = phase->name<Phase>("phase");
  if (const auto number = field.find("number")) {
    label.number = static_cast<uint32_t>(number->integer(1, UINT32_MAX));
  }
  if (const auto node = field.find("node")) label.node = static_cast<NodeId>(node->integer(1, UINT8_MAX) - 1);
  if (const auto item = field.find("item")) label.item = static_cast<uint16_t>(item->integer(0, UINT16_MAX));
  return label;
}

Json lane_names(const std::vector<LaneId>& lanes, const Trace& trace) {
  Json names = Json::array();
  for (const LaneId lane : lanes) names.push_back(trace.lanes[lane].name);
  return names;
}

Json change_json(const LaneState& state, const Trace& trace) {
  Json json{{"lane", trace.lanes[state.lane].name}, {"condition", name_of(state.condition)}};
  if (state.is_cut) json["cut"] = true;
  if (!state.owners.empty()) json["owners"] = lane_names(state.owners, trace);
  for (const StoredKey& key : state.keys) {
    Json& item = json["keys"].emplace_back(Json{{"name", key.name}, {"value", key.value}});
    if (key.expires) item["expires"] = key.expires->time_since_epoch().count();
  }
  return json;
}

Json step_json(const Step& step, const Trace& trace) {
  Json json{{"at", step.at.time_since_epoch().count()},
            {"kind", name_of(step.kind)},
            {"lane", trace.lanes[step.lane].name},
            {"text", step.text}};
  if (!step.why.empty()) json["why"] = step.why;
  if (!step.source.empty()) json["source"] = step.source;
  if (!step.peers.empty()) json["peers"] = lane_names(step.peers, trace);
  for (const LaneState& state : step.changes) json["changes"].push_back(change_json(state, trace));
  return json;
}

Json coverage_json(const SearchCoverage& coverage) {
  Json json{{"acquired", coverage.acquired}, {"contended", coverage.contended}, {"faults", Json::object()}};
  for (const auto& [fault, runs] : coverage.faults) json["faults"][name_of(fault)] = runs;
  if (!coverage.nearest_miss.empty()) json["nearest_miss"] = coverage.nearest_miss;
  return json;
}

Json margin_json(const Margin& margin) {
  const auto in_ms = [](std::optional<Duration> side) { return side ? Json(side->count()) : Json(); };
  return {{"vary", margin.vary}, {"safe", in_ms(margin.safe)}, {"unsafe", in_ms(margin.unsafe)}};
}

Json shard_json(const ShardNote& note) {
  return {{"number", note.shard.number},
          {"count", note.shard.count},
          {"first_break", note.first_break},
          {"job", Json::parse(note.job)}};
}

Json headings_json(const std::vector<Heading>& headings) {
  Json json = Json::array();
  for (const Heading& heading : headings) json.push_back({{"name", heading.name}, {"about", heading.about}});
  return json;
}

Json live_json(const Live& live) {
  Json json{{"server", live.server}, {"commands", live.commands}, {"mismatches", live.mismatch ? 1 : 0}};
  if (const auto& mismatch = live.mismatch) {
    json["mismatch"] = {{"at", mismatch->at.time_since_epoch().count()},
                        {"server", mismatch->server},
                        {"subject", mismatch->subject},
                        {"model", mismatch->model},
                        {"real", mismatch->real}};
  }
  for (const Exchange& line : live.transcript) {
    Json& item = json["transcript"].emplace_back(Json{{"at", line.at.time_since_epoch().count()}});
    for (const auto& [key, text] : {std::pair{"client", line.client},
                                    {"server", line.server},
                                    {"command", line.command},
                                    {"reply", line.reply},
                                    {"remark", line.remark}}) {
      if (!text.empty()) item[key] = text;
    }
  }
  return json;
}

std::string one_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string indented(const Json& json, const std::string& margin) {
  const bool is_nested =
      json.is_structured() && std::ranges::any_of(json, [](const Json& item) { return item.is_structured(); });
  if (!is_nested) return one_line(json);
  std::vector<std::string> lines;
  const std::string inner = margin + "  ";
  for (const auto& item : json.items()) {
    lines.push_back(inner + (json.is_array() ? one_line(item.value())
                                             : one_line(item.key()) + ": " + indented(item.value(), inner)));
  }
  return fmt::format("{}\n{}\n{}{}", json.is_array() ? '[' : '{', fmt::join(lines, ",\n"), margin,
                     json.is_array() ? ']' : '}');
}

}  // namespace

Json to_json(const Trace& trace) {
  Json json{{"format", trace.format}, {"scenario", Json::parse(trace.scenario)}};
  for (const char* list : {"schedule", "violations", "lanes", "steps"}) json[list] = Json::array();
  for (const auto& [label, choice] : trace.schedule) json["schedule"].push_back(choice_json(label, choice, trace));
  for (const Violation& violation : trace.violations) {
    json["violations"].push_back({{"property", name_of(violation.property)},
                                  {"at", violation.at.time_since_epoch().count()},
                                  {"summary", violation.summary}});
  }
  for (const Lane& lane : trace.lanes) {
    json["lanes"].push_back({{"name", lane.name}, {"kind", lane.is_server ? "server" : "client"}});
  }
  for (const Step& step : trace.steps) json["steps"].push_back(step_json(step, trace));
  return json;
}

Json to_json(const Result& result) {
  Json json{{"verdict", name_of(result.verdict())}};
  if (const Violation* shown = result.shown()) json["property"] = name_of(shown->property);
  json["summary"] = result.summary;
  if (!result.reason.empty()) json["reason"] = result.reason;
  for (const auto& [property, verdict] : result.properties) {
    json["properties"][name_of(property)] = name_of(verdict);
  }
  if (result.margin) json.update(margin_json(*result.margin));
  if (!result.bounds.empty()) json["bounds"] = result.bounds;
  for (const Remedy& remedy : result.remedies) {
    Json& item = json["remedies"].emplace_back(Json{{"name", remedy.name}, {"about", remedy.about}});
    for (const auto& [property, verdict] : remedy.properties) {
      item["properties"][name_of(property)] = name_of(verdict);
    }
    if (!remedy.warnings.empty()) item["warnings"] = remedy.warnings;
  }
  if (!result.warnings.empty()) json["warnings"] = result.warnings;
  if (!result.notes.empty()) json["notes"] = result.notes;
  if (result.coverage) json["coverage"] = coverage_json(*result.coverage);
  if (result.live) json["live"] = live_json(*result.live);
  if (result.shard) json["shard"] = shard_json(*result.shard);
  if (result.trace) json["trace"] = to_json(*result.trace);
  const Stats& stats = result.stats;
  json["stats"] = {
      {"runs", stats.runs}, {"events", stats.events}, {"states", stats.states}, {"seconds", stats.seconds}};
  if (!result.repeat.empty()) json["repeat"] = result.repeat;
  return json;
}

Json to_json(const Matrix& matrix) {
  Json json{{"title", matrix.title},
            {"summary", matrix.summary},
            {"notes", matrix.notes},
            {"rows", headings_json(matrix.rows)},
            {"columns", headings_json(matrix.columns)},
            {"cells", Json::array()},
            {"seconds", matrix.seconds}};
  for (const Cell& cell : matrix.cells) {
    Json& item = json["cells"].emplace_back(Json{{"row", matrix.rows[cell.row].name},
                                                 {"column", matrix.columns[cell.column].name},
                                                 {"property", name_of(cell.property)},
                                                 {"verdict", name_of(cell.verdict)},
                                                 {"summary", cell.summary},
                                                 {"command", cell.command}});
    if (!cell.warnings.empty()) item["warnings"] = cell.warnings;
    if (cell.margin) item.update(margin_json(*cell.margin));
    if (cell.trace && matrix.shard) item["trace"] = to_json(*cell.trace);
  }
  if (matrix.shard) json["shard"] = shard_json(*matrix.shard);
  return json;
}

std::string to_text(const Json& json) { return indented(json, "") + "\n"; }

bool holds_trace(const Document& file) { return file.root().contains("format") || file.root().contains("trace"); }

Document trace_in(const Document& file) {
  Document trace = Field(file).find("trace") ? file.part("trace") : file;
  const Field root(trace);
  if (!root.find("format")) {
    root.fail(R"(this is not a trace: it has no "format". "search --out FILE.json" saves one)");
  }
  const Field format = root.require("format");
  if (format.integer(1, INT32_MAX) > kTraceFormat) {
    format.fail(fmt::format("this locklab reads format {}; a newer one wrote the trace", kTraceFormat));
  }
  root.allow_only({"format", "scenario", "schedule", "violations", "lanes", "steps"});
  return trace;
}

Schedule read_schedule(const Field& list, const std::vector<std::string>& clients) {
  std::map<std::string, ClientId> ids;
  for (const ClientId client : Ids<ClientId>(clients.size())) ids[clients[index(client)]] = client;
  Schedule schedule;
  for (const Field& field : list.items()) {
    field.allow_only({"choice", "fault", "client", "round", "phase", "number", "node", "item", "value", "tie"});
    Choice choice;
    if (const auto value = field.find("value")) choice.value = value->integer(-kLargestValue, kLargestValue);
    if (const auto tie = field.find("tie")) choice.tie = static_cast<uint32_t>(tie->integer(0, UINT32_MAX));
    if (!schedule.emplace(read_label(field, clients, ids), choice).second) {
      field.fail("this choice is listed twice");
    }
  }
  return schedule;
}

}  // namespace locklab
