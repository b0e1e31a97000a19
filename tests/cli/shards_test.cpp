#include <nlohmann/json.hpp>
#include "results/document.hpp"
#include "support/program.hpp"

namespace locklab::test {
namespace {

Json json_of(const Scratch& folder, const std::string& command) {
  return Json::parse(shell(folder, command + " --json").out);
}

void run_shards(const Scratch& folder, const std::string& command) {
  shell(folder, "parallel --will-cite locklab " + command + " --jobs 1 --shard {}/3 --out part-{}.json ::: 1 2 3");
}

}  // namespace

TEST_CASE("the shards of a search, under GNU parallel, add up to the whole search") {
  const Scratch folder;
  run_shards(folder, "search gc-pause-fixed --runs 20001 --seed 5");
  const Json whole = json_of(folder, "locklab search gc-pause-fixed --runs 20001 --seed 5");
  const Json merged = json_of(folder, "locklab report part-3.json part-1.json part-2.json");
  for (const char* path :
       {"/verdict", "/summary", "/stats/runs", "/stats/events", "/coverage/contended", "/coverage/faults"}) {
    CHECK(merged.at(Json::json_pointer(path)) == whole.at(Json::json_pointer(path)));
  }
  CHECK(shell(folder, "locklab report part-*.json --expect").exit == 0);

  const Outcome partial = shell(folder, "locklab report part-1.json part-3.json");
  CHECK(partial.exit == 3);
  CHECK_MENTIONS(partial.out, "shard 2 of 3 is missing");
  CHECK_MENTIONS(shell(folder, "locklab report part-1.json part-1.json").err, "given twice");
  CHECK_MENTIONS(shell(folder,
                       "locklab search gc-pause-fixed --runs 20001 --seed 6 --shard 2/3 --out part-2.json && "
                       "locklab report part-*.json")
                     .err,
                 "another job");
}

TEST_CASE("merged shards show the break that one machine finds") {
  const Scratch folder;
  const std::string search =
      "search --protocol redlock --set faults.pause.max=9905ms --check mutual-exclusion --runs " +
      std::string(GENERATE("30000", "2000"));
  run_shards(folder, search);
  const Json merged = json_of(folder, "locklab report part-*.json");
  CHECK(merged["verdict"] == "violated");
  CHECK(merged["trace"] == json_of(folder, "locklab " + search)["trace"]);
}

TEST_CASE("the shards of a matrix add up to the whole matrix") {
  const Scratch folder;
  // Within the usual time for a cell, a slow machine may not find its margin.
  run_shards(folder, "matrix short-lease --time 1min");
  const Json whole = json_of(folder, "locklab matrix short-lease --time 1min --out whole.html");
  const Json merged = json_of(folder, "locklab report part-*.json --out merged.html");
  CHECK(merged["cells"] == whole["cells"]);
  CHECK(merged["summary"] == whole["summary"]);
  CHECK_MENTIONS(read_file(folder / "merged.html"), "Back to the table");
  CHECK(shell(folder, "locklab report part-2.json").exit == 3);
  for (const char* wrong : {"0/3", "4/3", "2", "1/x"})
    CHECK(shell(std::string("locklab search --shard ") + wrong).exit == 2);
}

}  // namespace locklab::test
