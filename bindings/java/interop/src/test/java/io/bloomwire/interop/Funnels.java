package io.bloomwire.interop;

import static com.google.common.hash.Funnels.byteArrayFunnel;
import static com.google.common.hash.Funnels.integerFunnel;
import static com.google.common.hash.Funnels.longFunnel;
import static com.google.common.hash.Funnels.stringFunnel;
import static com.google.common.hash.Funnels.unencodedCharsFunnel;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Funnel;

/** Guava's funnel for each of ours. */
final class Funnels {
  private Funnels() {}

  static Funnel<Object> guavas(io.bloomwire.Funnel ours) {
    return (key, sink) -> {
      switch (ours) {
        case UTF8 -> stringFunnel(UTF_8).funnel((String) key, sink);
        case UTF16 -> unencodedCharsFunnel().funnel((String) key, sink);
        case LONG -> longFunnel().funnel((Long) key, sink);
        case INT -> integerFunnel().funnel((Integer) key, sink);
        case BYTES -> byteArrayFunnel().funnel((byte[]) key, sink);
        case UTF8_TWICE -> sink.putString((String) key, UTF_8).putString((String) key, UTF_8);
        default -> throw new AssertionError(ours);
      }
    };
  }
}
