#include "support/model_server.hpp"
#include "support/support.hpp"

namespace locklab::test {

TEST_CASE("SET clears a TTL, and a failed SET, INCR and KEEPTTL keep it") {
  ModelServer server;
  CHECK(server({"SET", "k", "1", "NX", "PX", "100"}) == "OK");
  CHECK(server({"SET", "k", "2", "NX"}) == "nil");
  CHECK(server({"INCR", "k"}) == "2");
  CHECK(server({"SET", "k", "3", "KEEPTTL"}) == "OK");
  CHECK(server.load("k"s).expires);
  CHECK(server({"SET", "k", "4", "XX", "GET"}) == R"("3")");
  CHECK_FALSE(server.load("k"s).expires);
}

TEST_CASE("a TTL of zero is an error to SET and a delete to PEXPIRE") {
  ModelServer server;
  CHECK(server({"SETNX", "k", "v"}) == "1");
  CHECK(server({"SET", "k", "v", "NX", "PX", "0"}) == "ERR");
  CHECK(server({"PEXPIRE", "k", "0"}) == "1");
  CHECK(server({"PEXPIRE", "k", "5"}) == "0");
}

TEST_CASE("a hash lasts until its last field goes") {
  ModelServer server;
  CHECK(server({"HINCRBY", "k", "f", "0"}) == "0");
  CHECK(server({"GET", "k"}) == "WRONGTYPE");
  CHECK(server({"SET", "k", "v", "NX"}) == "nil");
  CHECK(server({"HDEL", "k", "f"}) == "1");
  CHECK(server({"EXISTS", "k"}) == "0");
}

TEST_CASE("scripts convert values as Redis does") {
  ModelServer server;
  CHECK(server.eval("return redis.call('get', KEYS[1]) == false") == "1");
  CHECK(server.eval("return redis.call('set', KEYS[1], ARGV[1]) == 'OK'") == "nil");
  CHECK(server.eval("return {3.99, -3.99, false, 'a', {ok = 'FINE'}, nil, 3}") == R"([3, -3, nil, "a", FINE])");
  CHECK(server.eval("return redis.call('pexpire', KEYS[1], 30000 / 3)") == "1");
  CHECK(server.eval("return redis.call('pexpire', KEYS[1], 1.5)") == "ERR");
  CHECK(server.eval("return redis.pcall('hget', KEYS[1], 'f')") == "WRONGTYPE");
  CHECK(server.eval("redis.call('del', KEYS[1]) x = 1") == "ERR");
  CHECK(server({"EXISTS", "k"}) == "0");
}

TEST_CASE("what is not modelled is named, and a script cannot escape or hang") {
  ModelServer server;
  CHECK_MENTIONS(refusal([&] { server({"XADD", "k"}); }), "XADD");
  CHECK_MENTIONS(refusal([&] { server.eval("pcall(redis.call, 'xadd', 'k') return 1"); }), "xadd");
  CHECK_MENTIONS(refusal([&] { server.eval("return cjson.encode({})"); }), "cjson.encode");
  CHECK_MENTIONS(refusal([&] { server.eval("while true do pcall(function() while true do end end) end"); }),
                 "does not end");
  CHECK(server.eval("return os.execute('true')") == "ERR");
  CHECK(server.eval("return dofile('x')") == "ERR");
  CHECK(server.eval("string.len = nil") == "ERR");
  CHECK(server.eval("tonumber = nil") == "ERR");
  CHECK_MENTIONS(refusal([&] { server.eval("return ("); }), "does not compile");
  CHECK_MENTIONS(refusal([&] { server({"EVAL", "return 1", "k"}); }), "the number of keys");
  CHECK(server.eval("return string.len(ARGV[1]) + #('ab'):rep(2)") == "5");
}

}  // namespace locklab::test
