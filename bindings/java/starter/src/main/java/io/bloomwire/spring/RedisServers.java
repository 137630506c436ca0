package io.bloomwire.spring;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import java.util.UUID;
import java.util.stream.Collectors;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Tells when Redis may have restarted or failed over, and so lost its last writes. */
final class RedisServers {
  private RedisServers() {}

  /** Changes with each restart and promotion, and with each call if the servers will not say. */
  static String identity(RedisConnectionFactory client) {
    String ids;
    try (var connection = client.getConnection()) {
      // On a cluster, each name starts with its node's address.
      ids =
          connection.serverCommands().info().entrySet().stream()
              .filter(field -> field.getKey().toString().matches("(.*\\.)?(run_id|master_replid)"))
              .map(field -> field.getValue().toString())
              .sorted()
              .collect(Collectors.joining(" "));
    } catch (DataAccessException deniedOrDown) {
      ids = "";
    }
    return ids.isEmpty() ? UUID.randomUUID().toString() : ids;
  }

  /** Lettuce connects again without a word to its callers, but runs the action before that. */
  static void onDisconnect(RedisConnectionFactory client, Runnable action) {
    if (client instanceof LettuceConnectionFactory lettuce) {
      new Listener(action).join(lettuce);
    }
  }

  /** A class of its own, which is never loaded where Lettuce is left out. */
  private record Listener(Runnable action) implements RedisConnectionStateListener {
    void join(LettuceConnectionFactory lettuce) {
      lettuce.getRequiredNativeClient().addListener(this);
    }

    @Override
    public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
      if (!connection.isClosed()) {
        action.run();
      }
    }
  }
}
