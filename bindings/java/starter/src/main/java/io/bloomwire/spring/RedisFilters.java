package io.bloomwire.spring;

import io.bloomwire.RedisFilter;
import io.bloomwire.spring.BloomwireProperties.NamedFilter;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.Assert;

/**
 * The filters of {@code bloomwire.filters}. One that has a source is filled again after it is lost,
 * and after Redis restarts or fails over. Any number of threads may use this.
 */
public final class RedisFilters implements DisposableBean {
  private final Map<String, NamedFilter> settings;
  private final BeanFactory beans;
  private final Map<String, KeptFilter> filters = new ConcurrentHashMap<>();
  private final ScheduledExecutorService background;

  RedisFilters(Map<String, NamedFilter> settings, BeanFactory beans) {
    this.settings = settings;
    this.beans = beans;
    background =
        new ScheduledThreadPoolExecutor(
            settings.size(),
            new Daemons("bloomwire-filter-"),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  /**
   * Reads a filter, unless it has failed or may lack keys.
   *
   * @param <T> the type of the answer
   * @param name its name in the properties
   * @param question such as {@code filter -> filter.contains(id)}
   * @return the answer, or nothing if the caller must go to its source of truth
   */
  public <T> Optional<T> ask(String name, Function<RedisFilter, T> question) {
    return kept(name).ask(question);
  }

  /**
   * Adds a key, and waits for a refill if the filter is lost. It throws if the key was not added.
   *
   * @param name the filter's name in the properties
   * @param key a key that the source already gives
   */
  public void add(String name, Object key) {
    kept(name).add(key);
  }

  /**
   * Gives a filter's current handle.
   *
   * @param name its name in the properties
   * @return the handle from start-up, or from the last refill
   */
  public RedisFilter get(String name) {
    return kept(name).handle();
  }

  /**
   * Opens a filter again, and fills it from its source. With no source, this accepts the loss of
   * any keys. With no TTL either, a filter that is gone is an error and is not made empty.
   *
   * @param name its name in the properties
   * @return the new handle
   */
  public RedisFilter reopen(String name) {
    return kept(name).reopen();
  }

  @Override
  public void destroy() {
    background.shutdownNow();
  }

  private KeptFilter kept(String name) {
    KeptFilter known = filters.get(name);
    if (known != null) {
      return known;
    }
    NamedFilter filter = settings.get(name);
    Assert.notNull(
        filter, () -> "bloomwire.filters has no " + name + ", only " + settings.keySet());
    // Outside the map's lock, as a source may need other filters.
    var client = beans.getBean(RedisConnectionFactory.class);
    var source = filter.source() == null ? null : source(filter.source());
    String key = Objects.requireNonNullElse(filter.key(), name);
    return filters.computeIfAbsent(
        name, absent -> new KeptFilter(client, key, filter, source, background));
  }

  /** The bean is found even if the filter exists, so that a wrong name does not wait for a loss. */
  private Supplier<Iterable<?>> source(String name) {
    Supplier<?> bean = beans.getBean(name, Supplier.class);
    return () -> {
      Object keys = bean.get();
      Assert.isInstanceOf(Iterable.class, keys, name + " must supply an Iterable");
      return (Iterable<?>) keys;
    };
  }
}
