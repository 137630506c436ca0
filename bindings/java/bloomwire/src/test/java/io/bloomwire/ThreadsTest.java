package io.bloomwire;

import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThreadsTest {
  private final ExecutorService pool = Executors.newCachedThreadPool();

  @AfterEach
  void stop() {
    pool.shutdown();
  }

  @Test
  void exactlyOneThreadIsToldThatAKeyIsNew() throws Exception {
    var filter = new BloomFilter(100_000, 1e-9);
    Callable<Long> adder =
        () -> IntStream.range(0, 20_000).filter(id -> filter.add("key " + id)).count();
    long told = 0;
    for (var result : pool.invokeAll(Collections.nCopies(8, adder))) {
      told += result.get();
    }
    assertEquals(20_000, told);
  }

  @Test
  void closingUnderOtherThreadsGivesThemAnException() throws Exception {
    for (int round = 0; round < 30; round++) {
      // Large enough to be unmapped when freed, so that a late read would crash.
      var filter = new BloomFilter(20_000_000);
      filter.add(1);
      List<BooleanSupplier> calls =
          List.of(
              () -> filter.contains(1),
              () -> !filter.add("1"),
              () -> filter.containsMany(new long[] {1, 2})[0],
              () -> filter.stats().fillRatio() > 0);
      var started = new CountDownLatch(calls.size());
      List<Future<?>> users = new ArrayList<>();
      for (var call : calls) {
        users.add(
            pool.submit(
                () ->
                    fails(
                        IllegalStateException.class,
                        "closed",
                        () -> {
                          while (call.getAsBoolean()) {
                            started.countDown();
                          }
                        })));
      }
      assertTrue(started.await(60, TimeUnit.SECONDS));
      users.add(pool.submit(filter::close));
      filter.close();
      for (var user : users) {
        user.get();
      }
      assertNotEquals(filter, new BloomFilter(1));
    }
  }

  @Test
  void closeWaitsForCallsWithAndWithoutASlot() throws Exception {
    for (boolean slotLeavesLast : new boolean[] {true, false}) {
      var freed = new AtomicInteger();
      var handle = new Handle(1, address -> freed.incrementAndGet());
      List<Integer> held = new ArrayList<>();
      while (!held.contains(Handle.NO_SLOT)) {
        held.add(handle.enter());
      }
      Future<?> closing = pool.submit(handle::close);
      if (slotLeavesLast) {
        Collections.reverse(held);
      }
      for (int slot : held) {
        assertThrows(TimeoutException.class, () -> closing.get(20, TimeUnit.MILLISECONDS));
        assertEquals(0, freed.get());
        handle.exit(slot);
      }
      closing.get();
      handle.close();
      assertEquals(1, freed.get());
    }
  }

  @Test
  void theCleanerFreesAForgottenHandleOnlyAfterItsLastCall() throws Exception {
    var freed = new CountDownLatch(1);
    assertFalse(
        new Handle(1, address -> freed.countDown())
            .<Boolean, InterruptedException>use(
                address -> {
                  System.gc();
                  return freed.await(100, TimeUnit.MILLISECONDS);
                }));
    System.gc();
    assertTrue(freed.await(60, TimeUnit.SECONDS));
  }

  @Test
  void anIteratorMayCloseItsFilter() {
    var filter = new BloomFilter(10);
    Iterable<String> keys = Stream.of("a").peek(key -> filter.close())::iterator;
    fails(IllegalStateException.class, "closed", () -> filter.update(keys));
  }
}
