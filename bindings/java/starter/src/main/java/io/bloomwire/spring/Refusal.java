package io.bloomwire.spring;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/**
 * A request that must not reach its handler. It writes its own problem detail (RFC 9457), since an
 * application's catch-all exception handler would turn it into a 500. It never quotes the request.
 */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  private final int status;
  private final boolean isTemporary;

  Refusal(int status, String detail) {
    this(status, detail, false);
  }

  private Refusal(int status, String detail, boolean isTemporary) {
    super(detail, null, false, false);
    this.status = status;
    this.isTemporary = isTemporary;
  }

  static Refusal temporary(int status, String detail) {
    return new Refusal(status, detail, true);
  }

  void send(HttpServletResponse response) throws IOException {
    HttpStatus known = HttpStatus.resolve(status);
    String title = known == null ? "Refused" : known.getReasonPhrase();
    String json =
        "{\"type\":\"about:blank\",\"title\":\"%s\",\"status\":%s,\"detail\":\"%s\"}"
            .formatted(title, status, escaped(getMessage()));
    response.setStatus(status);
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    if (isTemporary) {
      response.setHeader(HttpHeaders.RETRY_AFTER, "1");
    }
    response.getOutputStream().write(json.getBytes(StandardCharsets.UTF_8));
  }

  /** By hand, as Boot 3 and Boot 4 have no JSON library in common. */
  private static String escaped(String text) {
    return text.codePoints()
        .mapToObj(
            c ->
                c < ' ' || "\"\\<>&".indexOf(c) >= 0
                    ? "\\u%04x".formatted(c)
                    : Character.toString(c))
        .collect(Collectors.joining());
  }
}
