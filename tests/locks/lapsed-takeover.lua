-- The deadline is a number in the row. Taking over a lapsed row is the design, and release checks the owner.
return {
  params = { ttl = "30s" },
  servers = { kind = "sql", schema = [[
    CREATE TABLE t (name VARCHAR(64) PRIMARY KEY, owner VARCHAR(64), ends BIGINT DEFAULT 0);
    INSERT INTO t (name) VALUES (?)]] },
  acquire = function(c)
    local now = c:wall()
    return c:call("UPDATE t SET owner = ?, ends = ? WHERE name = ? AND ends < ?", c.id, now + c.params.ttl, c.key, now) == 1
  end,
  release = function(c) c:call("UPDATE t SET ends = 0 WHERE name = ? AND owner = ?", c.key, c.id) end,
}
