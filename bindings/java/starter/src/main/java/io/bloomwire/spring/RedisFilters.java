package io.bloomwire.spring;

import io.bloomwire.CreateOptions;
import io.bloomwire.Params;
import io.bloomwire.RedisFilter;
import io.bloomwire.RedisFilterException;
import io.bloomwire.spring.BloomwireProperties.NamedFilter;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.Assert;

/** The filters of {@code bloomwire.filters}. Any number of threads may use it. */
public final class RedisFilters {
  private final Map<String, NamedFilter> settings;
  private final BeanFactory beans;
  private final Map<String, RedisFilter> handles = new ConcurrentHashMap<>();

  RedisFilters(Map<String, NamedFilter> settings, BeanFactory beans) {
    this.settings = settings;
    this.beans = beans;
  }

  /**
   * Gives a filter's current handle.
   *
   * @param name its name in the properties
   * @return the handle from start-up, or from the last {@link #reopen}
   */
  public RedisFilter get(String name) {
    RedisFilter handle = handles.get(name);
    if (handle == null) {
      // Outside the map's lock, as a source may be slow and may ask for other filters.
      handles.putIfAbsent(name, connect(name, true));
      return handles.get(name);
    }
    return handle;
  }

  /**
   * Opens a filter again, and makes it from its source if it is lost. One with neither a source nor
   * a TTL is only opened, since an empty one would call every key that was added absent.
   *
   * @param name its name in the properties
   * @return the new handle
   */
  public RedisFilter reopen(String name) {
    RedisFilter handle = connect(name, false);
    handles.put(name, handle);
    return handle;
  }

  private RedisFilter connect(String name, boolean isStarting) {
    NamedFilter filter = settings.get(name);
    Assert.notNull(
        filter, () -> "bloomwire.filters has no " + name + ", only " + settings.keySet());
    var client = beans.getBean(RedisConnectionFactory.class);
    String key = Objects.requireNonNullElse(filter.key(), name);
    if (!isStarting && filter.source() == null && filter.ttl() == null) {
      return RedisFilter.open(client, key);
    }
    var options = new CreateOptions();
    if (filter.ttl() != null) {
      options.ttl(filter.ttl());
    }
    if (filter.source() != null) {
      options.source(source(filter));
    }
    Params params =
        filter.shards() == null
            ? Params.plan(filter.capacity(), filter.errorRate())
            : Params.plan(filter.capacity(), filter.errorRate(), filter.shards());
    try {
      return RedisFilter.create(client, key, params, options);
    } catch (RedisFilterException.Missing laterShard) {
      RedisFilter old = handles.get(name);
      if (old == null || filter.source() == null) {
        throw laterShard;
      }
      old.rebuild(source(filter));
      return old;
    }
  }

  /** The bean is found even if the filter exists, so that a wrong name does not wait for a loss. */
  private Supplier<Iterable<?>> source(NamedFilter filter) {
    Supplier<?> bean = beans.getBean(filter.source(), Supplier.class);
    return () -> {
      Object keys = bean.get();
      Assert.isInstanceOf(Iterable.class, keys, filter.source() + " must supply an Iterable");
      return (Iterable<?>) keys;
    };
  }
}
