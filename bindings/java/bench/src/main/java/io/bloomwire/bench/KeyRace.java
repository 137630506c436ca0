package io.bloomwire.bench;

import static io.bloomwire.bench.Contender.ERROR_RATE;

import io.bloomwire.Codec;
import io.bloomwire.Funnel;
import io.bloomwire.KeyType;
import io.bloomwire.Params;
import io.bloomwire.bench.Contender.Batches;
import io.bloomwire.bench.Contender.DataSketches;
import io.bloomwire.bench.Contender.Guava;
import io.bloomwire.bench.Contender.LockedDataSketches;
import io.bloomwire.bench.Contender.Many;
import io.bloomwire.bench.Contender.One;
import io.bloomwire.bench.Contender.TwoThreads;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adds and lookups in memory. Each input gets a JVM from tasks.sh, so that the compiler sees one
 * kind of key, as it would in a program.
 */
public final class KeyRace {
  private static final String JAVA = "Java";
  private static final String OURS = "bloomwire";
  private static final String GUAVA_FORMAT = "Java, Guava's format";
  private static final int MILLION = 1_000_000;
  private static final int ROUNDS = 5;
  private static final Params FIXED = Params.plan(MILLION, ERROR_RATE);

  private final String input;
  private final Keys added;
  private final Keys probes;

  private KeyRace(String input) {
    this.input = input;
    added = Keys.read(input, "added");
    probes = Keys.read(input, "probes");
  }

  /** The argument names the input. */
  public static void main(String[] args) {
    var race = new KeyRace(args[0]);
    switch (race.input) {
      case "urls":
      case "text":
      case "ids":
        race.withGuavaFormat("1M", MILLION).run(ROUNDS, 1);
        race.withGuavaFormat("100M", 100 * MILLION).run(2, 1);
        break;
      case "uuids":
        race.uuids();
        break;
      case "short-ids":
        race.rivals(race.heat("1M"), MILLION).run(ROUNDS, 1);
        race.small();
        break;
      default:
        // These have fewer keys, so the compiler needs more rounds.
        race.rivals(race.heat("1M"), MILLION)
            .enter(new KeyFloor(bitmap(MILLION), 1, false), "batch", KeyFloor.NAME, JAVA)
            .run(2 * ROUNDS, 1);
    }
  }

  private Heat heat(String capacity) {
    return new Heat(input, capacity, added).probe(input, probes, 0.5);
  }

  private static Heat ours(Heat heat, Params params, String name, String... titles) {
    return heat.enter(new One(params), "one", name, titles)
        .enter(new Many(params), "batch", name, titles);
  }

  private Heat rivals(Heat heat, long capacity) {
    return rivals(heat, bitmap(capacity), capacity, List.of(JAVA));
  }

  private Heat rivals(Heat heat, long[] bitmap, long capacity, List<String> guavaTitles) {
    return ours(heat, Params.plan(capacity, ERROR_RATE), OURS, JAVA)
        .enter(
            new Guava(capacity, added.isNumeric()),
            "*",
            "Guava",
            guavaTitles.toArray(String[]::new))
        .enter(new DataSketches(capacity), "*", "DataSketches", JAVA)
        .enter(new KeyFloor(bitmap, 1, true), "one", KeyFloor.NAME, JAVA);
  }

  private static long[] bitmap(long capacity) {
    return new long[(int) (Params.plan(capacity, ERROR_RATE).bits() / Long.SIZE)];
  }

  private Heat withGuavaFormat(String label, long capacity) {
    var format = Params.guava(capacity, ERROR_RATE, added.isNumeric() ? Funnel.LONG : Funnel.UTF8);
    long[] bitmap = bitmap(capacity);
    Heat heat = rivals(heat(label), bitmap, capacity, List.of(JAVA, GUAVA_FORMAT));
    return ours(heat, format, OURS, GUAVA_FORMAT)
        .enter(new KeyFloor(bitmap, format.hashes(), true), "one", KeyFloor.NAME, GUAVA_FORMAT);
  }

  private void uuids() {
    rivals(heat("1M"), MILLION)
        .enter(new Batches(FIXED, 10), "batch of 10", OURS, JAVA)
        .enter(new Batches(FIXED, 1000), "batch of 1,000", OURS, JAVA)
        .probe("uuids, mostly present", Keys.read(input, "present"), 0.95)
        .probe("uuids, mostly absent", Keys.read(input, "absent"), 0.05)
        .run(ROUNDS, 1);
    small();
    otherKinds();
    twoThreads();
    accuracy();
    System.out.println(
        "# Java: a key's floor copies it out of its string, reaches one random cache line (in"
            + " Guava's format, one for each bit) and, unless in a batch, makes an empty JNI"
            + " call.");
  }

  private void small() {
    int count = 1000;
    var heat = new Heat(input, "1k", added.first(count));
    rivals(heat.probe(input, added.probesForFirst(count), 0.5), count).run(2 * ROUNDS, 200);
  }

  private void otherKinds() {
    String[] titles = {"Java, growing", "Java, window", "Java, Redisson's format"};
    List<Params> kinds =
        List.of(
            Params.growing(ERROR_RATE),
            Params.window(MILLION, ERROR_RATE, Duration.ofHours(1)),
            Params.redisson(MILLION, ERROR_RATE, Codec.STRING, KeyType.STRING));
    Heat heat = ours(heat("1M"), FIXED, "baseline: our fixed filter", titles);
    for (int kind = 0; kind < titles.length; kind++) {
      ours(heat, kinds.get(kind), OURS, titles[kind]);
    }
    heat.run(ROUNDS, 1);
  }

  private void twoThreads() {
    String mode = "two threads";
    heat("1M")
        .enter(new TwoThreads(new One(FIXED)), mode, OURS, JAVA)
        .enter(new TwoThreads(new Guava(MILLION, false)), mode, "Guava", JAVA)
        .enter(new TwoThreads(new LockedDataSketches(MILLION)), mode, "DataSketches", JAVA)
        .run(ROUNDS, 1);
    System.out.println("# Java: DataSketches is not thread-safe, so two threads lock it.");
  }

  private void accuracy() {
    var random = new Random(1);
    List<String> lines =
        Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
            .limit(MILLION)
            .collect(Collectors.toList());
    Keys strangers = Keys.of(lines, false);
    accuracy(OURS, new Many(FIXED), strangers);
    accuracy("Guava", new Guava(MILLION, false), strangers);
    accuracy("DataSketches", new DataSketches(MILLION), strangers);
  }

  private void accuracy(String name, Contender contender, Keys strangers) {
    contender.clear();
    contender.add(added);
    double bits = (double) contender.bits() / added.count();
    double rate = (double) contender.lookUp(strangers) / strangers.count();
    System.out.printf(Locale.ROOT, "=\t%s\t%s\t%.2f\t%.6f%n", JAVA, name, bits, rate);
  }
}
