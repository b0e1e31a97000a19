return {
  servers = { kind = "sql", schema = "CREATE TABLE LOCKS (name VARCHAR(64) PRIMARY KEY, ends DATETIME(3))" },
  acquire = function(c)
    return c:call("INSERT INTO LOCKS (name, ends) VALUES (?, NOW(3) + INTERVAL 30 SECOND)", c.key) == 1
  end,
  release = function(c) c:call("DELETE FROM LOCKS WHERE name = ?", c.key) end,
}
