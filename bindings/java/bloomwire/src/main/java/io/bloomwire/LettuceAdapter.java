package io.bloomwire;

import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ByteArrayOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Sends through a Lettuce connection, which pipelines whatever it is given. */
final class LettuceAdapter implements Adapter {
  private final StatefulConnection<byte[], byte[]> connection;

  @SuppressWarnings(
      "unchecked") // Each command brings its own codec, so the connection's is unused.
  LettuceAdapter(Object client) {
    connection = (StatefulConnection<byte[], byte[]>) client;
  }

  @Override
  public void send(List<Request> requests) {
    if (connection instanceof StatefulRedisConnection
        && ((StatefulRedisConnection<?, ?>) connection).isMulti()) {
      throw new IllegalStateException("the connection is in MULTI, so it cannot give a reply now");
    }
    List<AsyncCommand<byte[], byte[], byte[]>> commands = new ArrayList<>();
    try {
      for (Request request : requests) {
        var command = command(request);
        commands.add(command);
        connection.dispatch(command);
      }
      long timeout = connection.getTimeout().toNanos();
      for (int index = 0; index < commands.size(); index++) {
        var command = commands.get(index);
        Request request = requests.get(index);
        request.settle(() -> LettuceFutures.awaitOrCancel(command, timeout, TimeUnit.NANOSECONDS));
        // The timeout is waited for once, and not again for each request.
        if (request.failure instanceof RedisCommandTimeoutException) {
          throw request.failure;
        }
      }
    } finally {
      // Or else Lettuce would send them once it has reconnected, long after the call has failed.
      commands.stream().filter(command -> !command.isDone()).forEach(AsyncCommand::cancel);
    }
  }

  private static AsyncCommand<byte[], byte[], byte[]> command(Request request) {
    var codec = ByteArrayCodec.INSTANCE;
    var words = new CommandArgs<>(codec).add(request.script).add(request.keyCount);
    words.addKeys(request.keys()).addValues(request.arguments());
    var type = request.byHash ? CommandType.EVALSHA : CommandType.EVAL;
    return new AsyncCommand<>(new Command<>(type, new ByteArrayOutput<>(codec), words));
  }
}
