package io.bloomwire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import redis.clients.jedis.HostAndPort;

/** Stands between a client and the tests' Redis, and cuts the connection on demand. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener =
      new ServerSocket(0, 50, InetAddress.getByName(Clients.HOST));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger countdown = new AtomicInteger();

  /** While this is set, new connections are closed at once. */
  volatile boolean refusing;

  Relay(HostAndPort redis) throws IOException {
    Callable<Void> accepting =
        () -> {
          while (true) {
            Socket client = listener.accept();
            if (refusing) {
              client.close();
              continue;
            }
            var server = new Socket(redis.getHost(), redis.getPort());
            var ranScript = new AtomicBoolean();
            threads.submit(() -> copy(client, server, ranScript, false));
            threads.submit(() -> copy(server, client, ranScript, true));
          }
        };
    threads.submit(accepting);
  }

  HostAndPort address() {
    return new HostAndPort(Clients.HOST, listener.getLocalPort());
  }

  /** Delivers only half of the nth piece of the scripts' replies from now, counting from 1. */
  void cutAt(int piece) {
    countdown.set(piece);
  }

  /** Calls off the cut, and says whether it was too late for that. */
  boolean hasCut() {
    return countdown.getAndSet(0) <= 0;
  }

  private Void copy(Socket from, Socket to, AtomicBoolean ranScript, boolean replies)
      throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      var piece = new byte[1 << 16];
      int length;
      while ((length = from.getInputStream().read(piece)) > 0) {
        if (!replies && new String(piece, 0, length, ISO_8859_1).contains("EVAL")) {
          ranScript.set(true);
        }
        if (replies && ranScript.get() && countdown.decrementAndGet() == 0) {
          to.getOutputStream().write(piece, 0, length / 2);
          break;
        }
        to.getOutputStream().write(piece, 0, length);
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
