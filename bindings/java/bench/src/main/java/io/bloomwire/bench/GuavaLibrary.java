package io.bloomwire.bench;

import static io.bloomwire.bench.Contender.ERROR_RATE;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;

/** Guava, which counts bits as it sets them. */
final class GuavaLibrary implements Library<BloomFilter<Long>> {
  private static final int HEADER = 6;
  private static final int BUFFER = 1 << 16;

  @Override
  public BloomFilter<Long> create(long capacity) {
    return BloomFilter.create(Funnels.longFunnel(), capacity, ERROR_RATE);
  }

  @Override
  public BloomFilter<Long> full(long capacity, long first) throws IOException {
    var empty = new ByteArrayOutputStream();
    create(capacity).writeTo(empty);
    var in = new ByteArrayInputStream(Library.scrambled(empty.toByteArray(), HEADER, first));
    var filter = BloomFilter.<Long>readFrom(in, Funnels.longFunnel());
    filter.put(first);
    return filter;
  }

  @Override
  public void add(BloomFilter<Long> filter, long key) {
    filter.put(key);
  }

  @Override
  public boolean contains(BloomFilter<Long> filter, long key) {
    return filter.mightContain(key);
  }

  @Override
  public void unionWith(BloomFilter<Long> filter, BloomFilter<Long> other) {
    filter.putAll(other);
  }

  @Override
  public double stats(BloomFilter<Long> filter) {
    return filter.expectedFpp();
  }

  @Override
  public void save(BloomFilter<Long> filter, Path file) throws IOException {
    try (var out = new FileOutputStream(file.toFile())) {
      var buffered = new BufferedOutputStream(out, BUFFER);
      filter.writeTo(buffered);
      buffered.flush();
      out.getFD().sync();
    }
  }

  @Override
  public BloomFilter<Long> load(Path file) throws IOException {
    try (var in = new BufferedInputStream(new FileInputStream(file.toFile()), BUFFER)) {
      return BloomFilter.readFrom(in, Funnels.longFunnel());
    }
  }

  @Override
  public boolean canMap() {
    return false;
  }

  @Override
  public BloomFilter<Long> open(Path file) throws IOException {
    return load(file);
  }
}
