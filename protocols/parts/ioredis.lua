-- ioredis has no timeout, and queues a command while its node is away. So a call waits until TCP gives up.
return {
  TIMEOUT = "15m",
  LEAVES_OUT = "the commands that ioredis sends again when it reconnects. It has no timeout, so a lost request or reply "
    .. "takes 15 min here: a partition gives the shorter delays, and network.timeout is commandTimeout",
}
