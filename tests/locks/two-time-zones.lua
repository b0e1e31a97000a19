return {
  servers = { kind = "sql",
    schema = "CREATE TABLE jobs (name VARCHAR(64) PRIMARY KEY, owner VARCHAR(64), ends DATETIME(3))" },
  acquire = function(c)
    c:call("DELETE FROM jobs WHERE name = ? AND ends <= NOW(3)", c.key)
    return c:call("INSERT INTO jobs (name, owner, ends) VALUES (?, ?, UTC_TIMESTAMP(3) + INTERVAL 30 SECOND)",
      c.key, c.id) == 1
  end,
  release = function(c) c:call("DELETE FROM jobs WHERE name = ? AND owner = ?", c.key, c.id) end,
}
