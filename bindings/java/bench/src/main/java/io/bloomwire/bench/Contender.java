package io.bloomwire.bench;

import com.google.common.hash.Funnels;
import io.bloomwire.BloomFilter;
import io.bloomwire.Funnel;
import java.nio.charset.StandardCharsets;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;

/**
 * A filter and its fastest calls. The loops are written out, so that each call site sees one class.
 */
interface Contender {
  double ERROR_RATE = 0.001;
  String GUAVA_FORMAT = "Guava's format";

  void add(Keys keys);

  /** Gives how many were found. */
  int lookUp(Keys keys);

  void clear();

  default void close() {}

  static Contender named(String name, long capacity, boolean numeric) {
    switch (name) {
      case "one":
        return new One(new BloomFilter(capacity, ERROR_RATE));
      case "batch":
        return new Many(new BloomFilter(capacity, ERROR_RATE));
      case GUAVA_FORMAT:
        return new Many(
            BloomFilter.guava(capacity, ERROR_RATE, numeric ? Funnel.LONG : Funnel.UTF8));
      case "Guava":
        return new Guava(capacity, numeric);
      case "DataSketches":
        return new DataSketches(capacity);
      default:
        throw new IllegalArgumentException(name);
    }
  }

  /** Bloomwire, a key at a time. */
  class One implements Contender {
    final BloomFilter filter;

    One(BloomFilter filter) {
      this.filter = filter;
    }

    @Override
    public void add(Keys keys) {
      for (String key : keys.texts) {
        filter.add(key);
      }
      for (long key : keys.numbers) {
        filter.add(key);
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (String key : keys.texts) {
        found += filter.contains(key) ? 1 : 0;
      }
      for (long key : keys.numbers) {
        found += filter.contains(key) ? 1 : 0;
      }
      return found;
    }

    @Override
    public void clear() {
      filter.clear();
    }

    @Override
    public void close() {
      filter.close();
    }
  }

  /** Bloomwire, in one batch. */
  final class Many extends One {
    Many(BloomFilter filter) {
      super(filter);
    }

    @Override
    public void add(Keys keys) {
      filter.update(keys.texts);
      filter.update(keys.numbers);
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (boolean answer :
          keys.isNumeric() ? filter.containsMany(keys.numbers) : filter.containsMany(keys.texts)) {
        found += answer ? 1 : 0;
      }
      return found;
    }
  }

  /** Guava, on UTF-8 or on longs. */
  final class Guava implements Contender {
    private final long capacity;
    private final boolean numeric;
    private com.google.common.hash.BloomFilter<CharSequence> texts;
    private com.google.common.hash.BloomFilter<Long> numbers;

    Guava(long capacity, boolean numeric) {
      this.capacity = capacity;
      this.numeric = numeric;
      clear();
    }

    @Override
    public void add(Keys keys) {
      for (String key : keys.texts) {
        texts.put(key);
      }
      for (long key : keys.numbers) {
        numbers.put(key);
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (String key : keys.texts) {
        found += texts.mightContain(key) ? 1 : 0;
      }
      for (long key : keys.numbers) {
        found += numbers.mightContain(key) ? 1 : 0;
      }
      return found;
    }

    @Override
    public void clear() {
      if (numeric) {
        numbers =
            com.google.common.hash.BloomFilter.create(Funnels.longFunnel(), capacity, ERROR_RATE);
      } else {
        texts =
            com.google.common.hash.BloomFilter.create(
                Funnels.stringFunnel(StandardCharsets.UTF_8), capacity, ERROR_RATE);
      }
    }
  }

  /**
   * DataSketches, which is not thread-safe, with the add that does not say whether a key is new.
   */
  final class DataSketches implements Contender {
    private final org.apache.datasketches.filters.bloomfilter.BloomFilter filter;

    DataSketches(long capacity) {
      filter = BloomFilterBuilder.createByAccuracy(capacity, ERROR_RATE);
    }

    @Override
    public void add(Keys keys) {
      for (String key : keys.texts) {
        filter.update(key);
      }
      for (long key : keys.numbers) {
        filter.update(key);
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (String key : keys.texts) {
        found += filter.query(key) ? 1 : 0;
      }
      for (long key : keys.numbers) {
        found += filter.query(key) ? 1 : 0;
      }
      return found;
    }

    @Override
    public void clear() {
      filter.reset();
    }
  }
}
