package io.bloomwire.spring;

import jakarta.servlet.http.HttpServletRequest;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Objects;

/** The tokens that clients send, and what lets one stand for a stranger. */
final class Tokens {
  private static final int MAX_KEY = 255;
  private static final String SESSION_ORIGIN = Tokens.class.getName();

  private Tokens() {}

  /** The header's value, which is bare or a quoted string of RFC 8941. */
  static String idempotencyKey(HttpServletRequest request) throws Refusal {
    var values = Collections.list(request.getHeaders("Idempotency-Key"));
    if (values.stream().distinct().count() > 1) {
      throw new Refusal(400, "Send only one Idempotency-Key header.");
    }
    String key = values.isEmpty() ? "" : values.get(0).strip();
    if (key.startsWith("\"")) {
      if (key.length() < 2 || !key.endsWith("\"")) {
        throw new Refusal(400, "The Idempotency-Key header lacks its closing quote.");
      }
      key = key.substring(1, key.length() - 1).replaceAll("\\\\([\"\\\\])", "$1");
    }
    if (key.isBlank()) {
      throw new Refusal(400, "The Idempotency-Key header is required.");
    }
    if (key.length() > MAX_KEY) {
      throw new Refusal(400, "An Idempotency-Key has at most " + MAX_KEY + " characters.");
    }
    return key;
  }

  /** From the header, or else the field of that name, as a plain form cannot send a header. */
  static String submitToken(HttpServletRequest request, String name) {
    String header = request.getHeader(name);
    return header != null ? header : Objects.requireNonNullElse(request.getParameter(name), "");
  }

  /** Passes a UUID, ULID or Nano ID, and not a counter, a timestamp or "undefined". */
  static boolean looksRandom(String token) {
    return token.length() >= 20 && token.chars().distinct().count() >= 8;
  }

  /**
   * Notes that a stranger's request began the session, if it did. Its retry will bring the cookie,
   * and must not pass for another caller's request.
   */
  static void markSession(HttpServletRequest request, String token) {
    var session = request.getSession(false);
    if (session != null) {
      session.setAttribute(SESSION_ORIGIN, digest(token));
    }
  }

  static boolean beganSession(HttpServletRequest request, String token) {
    var session = request.getSession(false);
    Object origin = session == null ? null : session.getAttribute(SESSION_ORIGIN);
    return origin != null && origin.equals(digest(token));
  }

  /** Sessions may be kept in Redis, which holds no raw token. */
  private static String digest(String token) {
    return HexFormat.of()
        .formatHex(Content.sha256().digest(token.getBytes(StandardCharsets.UTF_8)));
  }
}
