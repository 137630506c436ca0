package io.bloomwire;

import static io.bloomwire.Checks.fails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.BloomwireException.Kind;
import io.bloomwire.Claim.Status;
import io.bloomwire.RedisFilterException.ClaimLost;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What every guard does, wherever it keeps its keys. */
@Timeout(60)
abstract class GuardContract {
  static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Duration MOMENT = Duration.ofMillis(1);

  final Guard guard;

  /** The guard must be empty. */
  GuardContract(Guard guard) {
    this.guard = guard;
  }

  private static void assertIs(Status status, Claim claim) {
    assertEquals(status, claim.status());
    var flags =
        List.of(claim.isAcquired(), claim.isInProgress(), claim.isDone(), claim.isConflict());
    assertEquals(1, Collections.frequency(flags, true));
    assertTrue(flags.get(status.ordinal()));
  }

  private static void assertLost(Claim claim) {
    fails(Kind.CLAIM_LOST, "claim", claim::extend);
    assertThrows(ClaimLost.class, claim::complete);
    assertThrows(ClaimLost.class, claim::release);
    claim.close();
  }

  private Claim expired(Object key) throws InterruptedException {
    Claim claim = guard.claim(key, null, MOMENT);
    Thread.sleep(5);
    return claim;
  }

  @Test
  void firstRemembersEachKeyForItsWindow() throws Exception {
    assertTrue(guard.first("a") && guard.first("b"));
    assertFalse(guard.first("a"));
    assertIs(Status.ACQUIRED, guard.claim("a"));
    assertTrue(guard.first("brief", MOMENT));
    Thread.sleep(5);
    assertTrue(guard.first("brief"));
  }

  @Test
  void keysFollowTheFiltersRulesAndBoundariesCount() {
    var apart = List.of(List.of("ab", "c"), List.of("a", "bc"), List.of("abc", ""), "abc", -7);
    apart.forEach(key -> assertTrue(guard.first(key)));
    assertTrue(guard.first("é\ud800") && guard.first("é?"));
    byte[] replaced = "é\ufffd".getBytes(UTF_8);
    for (Object same : List.of(List.of("ab", 'c'), List.of("abc"), "-7", -7L, replaced)) {
      assertFalse(guard.first(same));
    }
  }

  @Test
  void aClaimGoesThroughItsStates() {
    var result = new byte[70_000];
    new Random(1).nextBytes(result);
    Claim owner = guard.claim("pay", List.of("cart", 1));
    assertIs(Status.ACQUIRED, owner);
    fails(IllegalStateException.class, "ACQUIRED", owner::result);
    Claim other = guard.claim("pay", List.of("cart", "1"));
    assertIs(Status.IN_PROGRESS, other);
    assertLost(other);
    assertIs(Status.CONFLICT, guard.claim("pay"));
    owner.extend();
    owner.complete(result);
    assertLost(owner);
    Claim replay = guard.claim("pay", List.of("cart", 1));
    assertIs(Status.DONE, replay);
    assertArrayEquals(result, replay.result());
    assertLost(replay);
    assertIs(Status.CONFLICT, guard.claim("pay", List.of("cart", 2)));
  }

  @Test
  void aResultIsTextOrNothingAndExpires() throws Exception {
    guard.claim("text").complete("已付");
    guard.claim("nothing").complete();
    guard.claim("brief").complete("gone", MOMENT);
    assertEquals("已付", new String(guard.claim("text").result(), UTF_8));
    assertEquals(0, guard.claim("nothing").result().length);
    Thread.sleep(5);
    assertIs(Status.ACQUIRED, guard.claim("brief"));
  }

  @Test
  void aLateOwnerChangesNothing() throws Exception {
    Claim extending = expired("job");
    Claim completing = expired("job");
    Claim closing = expired("job");
    Claim next = guard.claim("job");
    assertLost(extending);
    assertThrows(ClaimLost.class, () -> completing.complete("late"));
    assertThrows(ClaimLost.class, closing::close);
    assertIs(Status.IN_PROGRESS, guard.claim("job"));
    next.release();
    assertIs(Status.ACQUIRED, guard.claim("job"));
  }

  @Test
  void leavingTheScopeReleasesAndHidesNothing() throws Exception {
    var failure = new IllegalStateException("the card was declined");
    for (Claim claim : List.of(guard.claim("held"), expired("lost"))) {
      Throwable thrown =
          assertThrows(
              IllegalStateException.class,
              () -> {
                try (claim) {
                  Thread.currentThread().interrupt();
                  throw failure;
                }
              });
      assertTrue(Thread.interrupted());
      assertSame(failure, thrown);
    }
    assertEquals(1, failure.getSuppressed().length);
    assertEquals(ClaimLost.class, failure.getSuppressed()[0].getClass());
    assertIs(Status.ACQUIRED, guard.claim("held"));
  }

  @Test
  void oneOfRacingThreadsWins() throws Exception {
    int racers = 4;
    int keys = 20;
    var wins = new AtomicIntegerArray(2 * keys);
    var line = new CyclicBarrier(racers);
    Callable<Void> racer =
        () -> {
          for (int key = 0; key < keys; key++) {
            line.await();
            wins.addAndGet(key, guard.first(key, MINUTE) ? 1 : 0);
            wins.addAndGet(keys + key, guard.claim(key).isAcquired() ? 1 : 0);
          }
          return null;
        };
    var threads = Executors.newCachedThreadPool();
    for (var finished : threads.invokeAll(Collections.nCopies(racers, racer))) {
      finished.get();
    }
    threads.shutdown();
    assertEquals(Collections.nCopies(2 * keys, 1).toString(), wins.toString());
  }
}
