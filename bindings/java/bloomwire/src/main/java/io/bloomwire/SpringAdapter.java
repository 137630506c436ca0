package io.bloomwire;

import java.util.List;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.ReturnType;

/** Sends through Spring's factory, outside any transaction that the thread has. */
final class SpringAdapter implements Adapter {
  private final RedisConnectionFactory factory;

  SpringAdapter(Object client) {
    factory = (RedisConnectionFactory) client;
  }

  /** Spring's pipelines take a connection of their own, and do not work on every cluster. */
  @Override
  public void send(List<Request> requests) {
    Lanes.send(requests, this::call);
  }

  private Object call(Request request) {
    try (RedisConnection connection = factory.getConnection()) {
      if (connection.isQueueing() || connection.isPipelined()) {
        throw new IllegalStateException("the factory's connection is in MULTI or a pipeline");
      }
      var scripts = connection.scriptingCommands();
      return request.byHash
          ? scripts.evalSha(request.script, ReturnType.VALUE, request.keyCount, request.words)
          : scripts.eval(request.script, ReturnType.VALUE, request.keyCount, request.words);
    }
  }
}
