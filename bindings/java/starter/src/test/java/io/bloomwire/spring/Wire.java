package io.bloomwire.spring;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** A way to the tests' Redis that can be cut. */
final class Wire implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
  private final List<Socket> sockets = new ArrayList<>();
  private boolean isCut;

  Wire() throws IOException {
    inBackground(
        () -> {
          while (true) {
            join(server.accept());
          }
        });
  }

  int port() {
    return server.getLocalPort();
  }

  private synchronized void join(Socket client) throws IOException {
    if (isCut) {
      client.close();
      return;
    }
    var redis = new Socket("127.0.0.1", App.REDIS_PORT);
    sockets.addAll(List.of(client, redis));
    inBackground(() -> client.getInputStream().transferTo(redis.getOutputStream()));
    inBackground(() -> redis.getInputStream().transferTo(client.getOutputStream()));
  }

  private static void inBackground(Callable<?> work) {
    new Thread(new FutureTask<>(work)).start();
  }

  synchronized void cut() throws IOException {
    isCut = true;
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  synchronized void mend() {
    isCut = false;
  }

  @Override
  public void close() throws IOException {
    cut();
    server.close();
  }
}
