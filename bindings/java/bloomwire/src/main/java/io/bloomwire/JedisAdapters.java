package io.bloomwire;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.commands.ScriptingKeyBinaryCommands;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.util.Pool;

/** Sends through each kind of Jedis client. */
final class JedisAdapters {
  private JedisAdapters() {}

  static Adapter ofConnection(Object client) {
    return takingTurns(client, requests -> send((Jedis) client, requests));
  }

  static Adapter ofPool(Object client) {
    return requests -> {
      try (var jedis = (Jedis) ((Pool<?>) client).getResource()) {
        send(jedis, requests);
      }
    };
  }

  /**
   * A cluster's pipeline follows no redirection, and holds one node's connection while it waits for
   * another's, so that busy callers could deadlock.
   */
  static Adapter ofCluster(Object client) {
    return requests -> Lanes.send(requests, request -> call((UnifiedJedis) client, request));
  }

  static Adapter ofUnified(Object client) {
    var jedis = (UnifiedJedis) client;
    if (hasOneConnection(jedis)) {
      return takingTurns(client, requests -> requests.forEach(request -> settle(jedis, request)));
    }
    return requests -> {
      if (requests.size() > 1) {
        pipe(pipeline(jedis), requests);
      }
      for (Request request : requests) {
        if (requests.size() == 1 || request.failure instanceof JedisRedirectionException) {
          settle(jedis, request);
        }
      }
    };
  }

  /** Such a client shows itself only by refusing to make a pipeline. */
  private static boolean hasOneConnection(UnifiedJedis jedis) {
    try {
      pipeline(jedis).close();
      return false;
    } catch (IllegalStateException | JedisException refusal) {
      return refusal instanceof IllegalStateException;
    }
  }

  /** By reflection, since older versions of Jedis declare another return type. */
  private static AbstractPipeline pipeline(UnifiedJedis jedis) {
    try {
      return (AbstractPipeline) UnifiedJedis.class.getMethod("pipelined").invoke(jedis);
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof Error) {
        throw (Error) thrown.getCause();
      }
      throw (RuntimeException) thrown.getCause();
    } catch (ReflectiveOperationException missing) {
      throw new LinkageError("this version of Jedis is not supported", missing);
    }
  }

  /** The lock is the client itself, since several filters may share it. */
  private static Adapter takingTurns(Object client, Adapter adapter) {
    return requests -> {
      synchronized (client) {
        adapter.send(requests);
      }
    };
  }

  private static void send(Jedis jedis, List<Request> requests) {
    // Only a direct call refuses a connection that is in its owner's pipeline or transaction.
    Request first = requests.get(0);
    settle(jedis, first);
    if (first.failure instanceof IllegalStateException) {
      throw first.failure;
    }
    if (requests.size() > 1) {
      pipe(new Pipeline(jedis), requests.subList(1, requests.size()));
    }
  }

  private static void settle(ScriptingKeyBinaryCommands jedis, Request request) {
    request.settle(() -> call(jedis, request));
  }

  private static Object call(ScriptingKeyBinaryCommands jedis, Request request) {
    return request.byHash
        ? jedis.evalsha(request.script, request.keys(), request.arguments())
        : jedis.eval(request.script, request.keys(), request.arguments());
  }

  private static void pipe(AbstractPipeline pipeline, List<Request> requests) {
    List<Supplier<?>> replies = new ArrayList<>();
    try (pipeline) {
      for (Request request : requests) {
        replies.add(
            request.byHash
                ? pipeline.evalsha(request.script, request.keys(), request.arguments())
                : pipeline.eval(request.script, request.keys(), request.arguments()));
      }
    }
    for (int index = 0; index < replies.size(); index++) {
      requests.get(index).settle(replies.get(index));
    }
  }
}
