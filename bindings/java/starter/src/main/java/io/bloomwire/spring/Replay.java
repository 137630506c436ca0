package io.bloomwire.spring;

import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.springframework.http.HttpHeaders;

/**
 * A response as it is stored: its kind and status, then an error's message, or else pairs of header
 * name and value, an empty name and the body.
 */
final class Replay {
  private static final byte WHOLE = 'W';
  private static final byte WITHOUT_BODY = 'B';
  private static final byte ERROR_PAGE = 'E';
  private static final byte UNKNOWN = 'U';

  /** Listed, so that no cookie or token in some other header is ever stored. */
  private static final List<String> HEADERS =
      List.of(
          "Location",
          "Content-Location",
          "Content-Language",
          "Content-Disposition",
          "Content-Security-Policy",
          "X-Content-Type-Options",
          "Cache-Control",
          "ETag",
          "Last-Modified");

  private Replay() {}

  /** For a handler that may have taken effect and left no response. */
  static byte[] unknown() {
    return new byte[] {UNKNOWN};
  }

  static byte[] of(RecordedResponse response) {
    byte[] body = response.body();
    var stored = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(stored)) {
      out.writeByte(response.isError() ? ERROR_PAGE : body == null ? WITHOUT_BODY : WHOLE);
      out.writeShort(response.getStatus());
      if (response.isError()) {
        out.writeUTF(Objects.requireNonNullElse(response.errorMessage(), ""));
        return stored.toByteArray();
      }
      for (String name : HEADERS) {
        var values = response.getHeaders(name);
        writeHeader(out, name, values.isEmpty() ? null : String.join(", ", values));
      }
      if (body != null) {
        writeHeader(out, HttpHeaders.CONTENT_TYPE, response.getContentType());
        writeHeader(out, HttpHeaders.CONTENT_ENCODING, response.contentEncoding());
      }
      out.writeUTF("");
      out.write(body == null ? new byte[0] : body);
    } catch (IOException headerTooLong) {
      return unknown();
    }
    return stored.toByteArray();
  }

  private static void writeHeader(DataOutputStream out, String name, String value)
      throws IOException {
    if (value != null) {
      out.writeUTF(name);
      out.writeUTF(value);
    }
  }

  static void send(byte[] stored, HttpServletResponse response) throws IOException, Refusal {
    var in = new DataInputStream(new ByteArrayInputStream(stored));
    byte kind = in.readByte();
    if (kind == UNKNOWN) {
      throw new Refusal(
          409,
          "The request with this Idempotency-Key may have taken effect, but left no response."
              + " Check before you send it with a new key.");
    }
    int status = in.readShort();
    response.setHeader("Idempotent-Replayed", "true");
    if (kind == ERROR_PAGE) {
      response.sendError(status, in.readUTF());
      return;
    }
    response.setStatus(status);
    for (String name = in.readUTF(); !name.isEmpty(); name = in.readUTF()) {
      response.setHeader(name, in.readUTF());
    }
    if (kind == WITHOUT_BODY) {
      response.setHeader("Idempotent-Body-Omitted", "true");
    }
    response.setContentLength(in.available());
    in.transferTo(response.getOutputStream());
  }
}
