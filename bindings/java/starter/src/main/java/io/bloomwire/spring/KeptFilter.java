package io.bloomwire.spring;

import io.bloomwire.CreateOptions;
import io.bloomwire.Params;
import io.bloomwire.RedisFilter;
import io.bloomwire.RedisFilterException;
import io.bloomwire.spring.BloomwireProperties.NamedFilter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/**
 * One filter, kept as full as its source.
 *
 * <p>A handle notices only the loss of its own adds. So a key beside the filter names the servers
 * on which it was last filled, and after any doubt no answer counts until they are seen to be the
 * same, or the filter is filled again.
 */
final class KeptFilter {
  private static final Log LOG = LogFactory.getLog(KeptFilter.class);
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(500);

  private final RedisConnectionFactory client;
  private final String key;
  private final NamedFilter settings;
  private final Supplier<Iterable<?>> source;
  private final ScheduledExecutorService background;
  private final AtomicLong doubts = new AtomicLong();
  private final AtomicBoolean isMending = new AtomicBoolean();
  private volatile long doubtsSettled;
  private volatile RedisFilter handle;

  /** The last handle whose filter was lost or had gone back. */
  private volatile RedisFilter broken;

  /** The source is null if there is none, and nothing is then mended unasked. */
  KeptFilter(
      RedisConnectionFactory client,
      String key,
      NamedFilter settings,
      Supplier<Iterable<?>> source,
      ScheduledExecutorService background) {
    this.client = client;
    this.key = key;
    this.settings = settings;
    this.source = source;
    this.background = background;
    if (source != null) {
      RedisServers.onDisconnect(client, () -> doubt("a connection to Redis was lost"));
    }
  }

  RedisFilter handle() {
    if (handle == null) {
      mend();
    }
    return handle;
  }

  <T> Optional<T> ask(Function<RedisFilter, T> question) {
    long settled = doubtsSettled;
    if (doubts.get() != settled) {
      return Optional.empty();
    }
    RedisFilter asked = handle();
    try {
      T answer = question.apply(asked);
      // The client may have sent the question again, to a server that has just restarted.
      return doubts.get() == settled ? Optional.of(answer) : Optional.empty();
    } catch (RedisFilterException fault) {
      note(asked, fault);
      return Optional.empty();
    }
  }

  void add(Object member) {
    RedisFilter asked = handle();
    try {
      asked.update(List.of(member));
    } catch (RedisFilterException fault) {
      note(asked, fault);
      if (source == null || !isLoss(fault)) {
        throw fault;
      }
      mend();
      // A refill that was under way may have read the source too early for this key.
      handle.update(List.of(member));
    }
  }

  synchronized RedisFilter reopen() {
    if (source == null) {
      handle = settings.ttl() == null ? RedisFilter.open(client, key) : create(null);
    } else {
      broken = handle;
      doubt("it is being reopened");
      mend();
    }
    return handle;
  }

  private static boolean isLoss(RedisFilterException fault) {
    return fault instanceof RedisFilterException.Missing
        || fault instanceof RedisFilterException.Replaced
        || fault instanceof RedisFilterException.Foreign;
  }

  private void note(RedisFilter asked, RedisFilterException fault) {
    if (source != null && asked == handle) {
      if (isLoss(fault)) {
        broken = asked;
      }
      doubt(fault.getMessage());
    }
  }

  private void doubt(String reason) {
    doubts.incrementAndGet();
    if (isMending.compareAndSet(false, true)) {
      LOG.warn("The filter " + key + " is not asked until it is checked: " + reason);
      background.execute(this::mendInBackground);
    }
  }

  private void mendInBackground() {
    try {
      mend();
      LOG.info("The filter " + key + " is back");
    } catch (RuntimeException fault) {
      LOG.warn("The filter " + key + " is not back yet: " + fault);
    }
    isMending.set(false);
    if (doubts.get() != doubtsSettled && isMending.compareAndSet(false, true)) {
      background.schedule(this::mendInBackground, BETWEEN_TRIES.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  private synchronized void mend() {
    while (handle == null || doubts.get() != doubtsSettled) {
      long seen = doubts.get();
      try {
        handle = source == null ? create(null) : filled();
        doubtsSettled = seen;
      } catch (RedisFilterException.Busy byAnotherInstance) {
        // This ends with its refill, or with its lease.
        LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
      }
    }
  }

  private RedisFilter filled() {
    var notes = new StringRedisTemplate(client).boundValueOps(key + ":filled-on");
    String servers = RedisServers.identity(client);
    if (handle != broken && servers.equals(notes.get())) {
      return handle;
    }
    var wasFilled = new AtomicBoolean();
    RedisFilter opened;
    try {
      opened =
          create(
              () -> {
                wasFilled.set(true);
                return source.get();
              });
    } catch (RedisFilterException.Missing laterShard) {
      if (handle == null) {
        throw laterShard;
      }
      handle.rebuild(source);
      wasFilled.set(true);
      opened = RedisFilter.open(client, key);
    }
    if (!wasFilled.get()) {
      if (handle == null && servers.equals(notes.get())) {
        return opened;
      }
      opened.rebuild(source);
    }
    if (settings.ttl() == null) {
      notes.set(servers);
    } else {
      notes.set(servers, settings.ttl());
    }
    return opened;
  }

  private RedisFilter create(Supplier<Iterable<?>> keys) {
    var options = new CreateOptions();
    if (settings.ttl() != null) {
      options.ttl(settings.ttl());
    }
    if (keys != null) {
      options.source(keys);
    }
    Params params =
        settings.shards() == null
            ? Params.plan(settings.capacity(), settings.errorRate())
            : Params.plan(settings.capacity(), settings.errorRate(), settings.shards());
    return RedisFilter.create(client, key, params, options);
  }
}
