package io.bloomwire;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** Overlaps requests on a few threads, for clients that block and have no usable pipeline. */
final class Lanes {
  /** Half of the connections that the clients' pools have by default. */
  private static final int WIDTH = 4;

  /** Its threads start on demand, and end after an idle minute. */
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          work -> {
            var thread = new Thread(null, work, "bloomwire-redis", 0, false);
            thread.setContextClassLoader(Lanes.class.getClassLoader());
            thread.setDaemon(true);
            return thread;
          });

  private Lanes() {}

  /** Stops at an outage, or else each request that is left would wait out the client's timeout. */
  static void send(List<Request> requests, Function<Request, ?> call) {
    var next = new AtomicInteger();
    var outage = new AtomicReference<RuntimeException>();
    Runnable lane =
        () -> {
          int index;
          while (outage.get() == null && (index = next.getAndIncrement()) < requests.size()) {
            Request request = requests.get(index);
            request.settle(() -> call.apply(request));
            if (request.failure != null && Failures.isOutage(request.failure)) {
              outage.set(request.failure);
            }
          }
        };
    var others = new CompletableFuture<?>[Math.min(WIDTH, requests.size()) - 1];
    for (int index = 0; index < others.length; index++) {
      others[index] = CompletableFuture.runAsync(lane, THREADS);
    }
    lane.run();
    CompletableFuture.allOf(others).join();
    if (outage.get() != null) {
      throw outage.get();
    }
  }
}
