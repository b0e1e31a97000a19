-- On MySQL with changed-row counts, the UPDATE gives 0 when it falls in the INSERT's second.
-- The client then leaves the row behind.
return {
  params = { found_rows = false },
  servers = { kind = "sql", schema = "CREATE TABLE t (name VARCHAR(64) PRIMARY KEY, ends DATETIME)" },
  acquire = function(c)
    if c:call("INSERT INTO t (name, ends) VALUES (?, NOW() + INTERVAL 1 HOUR)", c.key) ~= 1 then return false end
    return c:call("UPDATE t SET ends = NOW() + INTERVAL 1 HOUR WHERE name = ?", c.key) == 1
  end,
  release = function(c) c:call("DELETE FROM t WHERE name = ?", c.key) end,
}
