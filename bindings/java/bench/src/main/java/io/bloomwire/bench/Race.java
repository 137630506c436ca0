package io.bloomwire.bench;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Prints rows for benches/report.py. An iteration is one pass over the keys, so that adds meet an
 * empty filter, and the best counts. Each input gets a JVM from tasks.sh, and so is read once.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(Keys.COUNT)
@Warmup(iterations = 2)
@Measurement(iterations = 5)
@Fork(0)
public class Race {
  private static final MethodHandle EMPTY_CALL = emptyCall();
  private static final String ON_GUAVA_FORMAT = "Java, " + Contender.GUAVA_FORMAT;

  /** A contender, with the keys added if they are to be looked up. */
  @State(Scope.Thread)
  public static class Filter {
    @Param({"100M", "1M"})
    public String capacity;

    @Param({"one", "batch", Contender.GUAVA_FORMAT, "Guava", "DataSketches"})
    public String name;

    private Contender contender;

    @Setup(Level.Trial)
    public void fill() {
      long keys = Long.parseLong(capacity.replace("M", "000000"));
      contender = Contender.named(name, keys, Keys.ADDED.isNumeric());
      // Untouched native pages would all be the system's one page of zeros.
      contender.clear();
      contender.add(Keys.ADDED);
    }

    @Setup(Level.Iteration)
    public void empty(BenchmarkParams benchmark) {
      if (benchmark.getBenchmark().endsWith("add")) {
        contender.clear();
      }
    }

    @TearDown(Level.Trial)
    public void check() {
      if (contender.lookUp(Keys.ADDED) != Keys.COUNT) {
        throw new AssertionError(name + " lost keys");
      }
      contender.close();
    }
  }

  @Benchmark
  public void add(Filter filter) {
    filter.contender.add(Keys.ADDED);
  }

  @Benchmark
  public int lookup(Filter filter) {
    return filter.contender.lookUp(Keys.PROBES);
  }

  @Benchmark
  public int floor() throws Throwable {
    int sum = 0;
    for (int call = 0; call < Keys.COUNT; call++) {
      sum += (int) EMPTY_CALL.invokeExact();
    }
    return sum;
  }

  private static MethodHandle emptyCall() {
    try {
      Class<?> bridge = Class.forName("io.bloomwire.Native");
      return MethodHandles.privateLookupIn(bridge, MethodHandles.lookup())
          .findStatic(bridge, "revision", MethodType.methodType(int.class));
    } catch (ReflectiveOperationException failure) {
      throw new AssertionError(failure);
    }
  }

  /** The arguments, if there are any, name the only contenders to run. */
  public static void main(String[] args) throws RunnerException {
    var options = new OptionsBuilder().verbosity(VerboseMode.SILENT).shouldFailOnError(true);
    if (args.length > 0) {
      options.param("name", args);
    }
    for (RunResult result : new Runner(options.build()).run()) {
      BenchmarkParams run = result.getParams();
      String operation = run.getBenchmark().replaceAll(".*\\.", "");
      double time = result.getPrimaryResult().getStatistics().getMin();
      if (operation.equals("floor")) {
        row("Java", "1M", "lookup", "one\tan empty JNI call", time);
        continue;
      }
      String name = run.getParam("name");
      String capacity = run.getParam("capacity");
      boolean ours = name.equals("one") || name.equals("batch");
      if (name.equals(Contender.GUAVA_FORMAT)) {
        row(ON_GUAVA_FORMAT, capacity, operation, "batch\tbloomwire", time);
      } else {
        row("Java", capacity, operation, ours ? name + "\tbloomwire" : "*\t" + name, time);
      }
      if (name.equals("Guava")) {
        row(ON_GUAVA_FORMAT, capacity, operation, "*\tGuava", time);
      }
    }
  }

  private static void row(
      String title, String capacity, String operation, String who, double time) {
    System.out.printf(
        Locale.ROOT,
        "%s\t%s\t%s\t%s\t%s\t%.2f%n",
        title,
        Keys.INPUT,
        capacity,
        operation,
        who,
        time);
  }
}
