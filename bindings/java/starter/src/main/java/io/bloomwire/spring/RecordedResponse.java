package io.bloomwire.spring;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.springframework.http.HttpHeaders;

/**
 * Passes everything through, and after {@link #record} keeps a copy of the body.
 *
 * <p>A client that sees the end of a response may retry at once, so the end must follow the claim's
 * settling. Flushes and closing are therefore left to the container, and the last byte of a body
 * with a Content-Length is held back, unless the handler streams or a forward ends.
 */
final class RecordedResponse extends HttpServletResponseWrapper {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final StringBuilder text = new StringBuilder();
  private final AtomicReference<Output> heldBack = new AtomicReference<>();
  private BooleanSupplier isStreaming;
  private int limit;
  private long length;
  private boolean isClientGone;
  private boolean isError;
  private String errorMessage;
  private String contentEncoding;
  private PrintWriter writer;
  private boolean isBypassed;

  RecordedResponse(HttpServletResponse response) {
    super(response);
  }

  void record(int limit, BooleanSupplier isStreaming) {
    this.limit = limit;
    this.isStreaming = isStreaming;
  }

  /** Somebody holds the container's own stream or writer, so the copy may not be whole. */
  void noteBypass() {
    isBypassed = true;
  }

  /** Null if it is past the limit, or was not seen. */
  byte[] body() {
    if (length > limit || isBypassed) {
      return null;
    }
    byte[] body =
        text.isEmpty()
            ? bytes.toByteArray()
            : text.toString().getBytes(Charset.forName(getCharacterEncoding()));
    return body.length > limit ? null : body;
  }

  boolean isClientGone() {
    return isClientGone;
  }

  boolean isError() {
    return isError;
  }

  String errorMessage() {
    return errorMessage;
  }

  /** The handler's own. The header also shows what the container compresses after the copy. */
  String contentEncoding() {
    return contentEncoding;
  }

  private boolean isRecording() {
    return isStreaming != null;
  }

  private void noteHeader(String name, String value) {
    if (HttpHeaders.CONTENT_ENCODING.equalsIgnoreCase(name)) {
      contentEncoding = value;
    }
  }

  private boolean fits(int more) {
    length += more;
    return length <= limit;
  }

  private interface Output {
    void run() throws IOException;
  }

  /**
   * A client that has hung up will retry, so the copy goes on for as long as it can be replayed.
   */
  private void send(Output output) throws IOException {
    try {
      if (!isClientGone || length > limit) {
        output.run();
      }
    } catch (IOException error) {
      isClientGone = true;
      if (length > limit) {
        throw error;
      }
    }
  }

  /** How many of the bytes or characters of a write may go out now. */
  private int sendable(int count) {
    boolean mayEnd = containsHeader(HttpHeaders.CONTENT_LENGTH) && !isStreaming.getAsBoolean();
    return count > 0 && mayEnd ? count - 1 : count;
  }

  void sendHeldBack() throws IOException {
    Output last = heldBack.getAndSet(null);
    if (last != null) {
      send(last);
    }
  }

  private void flushIfStreaming(Output flush) throws IOException {
    if (!isRecording()) {
      flush.run();
    } else if (isStreaming.getAsBoolean()) {
      send(flush);
    }
  }

  private void forgetBody() {
    bytes.reset();
    text.setLength(0);
    length = 0;
    heldBack.set(null);
  }

  @Override
  public void setHeader(String name, String value) {
    noteHeader(name, value);
    super.setHeader(name, value);
  }

  @Override
  public void addHeader(String name, String value) {
    noteHeader(name, value);
    super.addHeader(name, value);
  }

  @Override
  public void flushBuffer() throws IOException {
    flushIfStreaming(super::flushBuffer);
  }

  @Override
  public void reset() {
    super.reset();
    forgetBody();
    contentEncoding = null;
    writer = null;
  }

  @Override
  public void resetBuffer() {
    super.resetBuffer();
    forgetBody();
  }

  @Override
  public void sendError(int status) throws IOException {
    super.sendError(status);
    forgetBody();
    isError = true;
  }

  @Override
  public void sendError(int status, String message) throws IOException {
    super.sendError(status, message);
    forgetBody();
    isError = true;
    errorMessage = message;
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    isBypassed |= !isRecording();
    return isRecording() ? new Bytes(super.getOutputStream()) : super.getOutputStream();
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    isBypassed |= !isRecording();
    if (isRecording() && writer == null) {
      writer = new PrintWriter(new Text(super.getWriter()));
    }
    return isRecording() ? writer : super.getWriter();
  }

  private final class Bytes extends ServletOutputStream {
    private final ServletOutputStream client;

    Bytes(ServletOutputStream client) {
      this.client = client;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] from, int offset, int count) throws IOException {
      if (fits(count)) {
        bytes.write(from, offset, count);
      }
      sendHeldBack();
      int now = sendable(count);
      send(() -> client.write(from, offset, now));
      if (now < count) {
        byte last = from[offset + now];
        heldBack.set(() -> client.write(last));
      }
    }

    @Override
    public void flush() throws IOException {
      flushIfStreaming(client::flush);
    }

    @Override
    public boolean isReady() {
      return client.isReady();
    }

    @Override
    public void setWriteListener(WriteListener listener) {
      client.setWriteListener(listener);
    }
  }

  private final class Text extends Writer {
    private final PrintWriter client;

    Text(PrintWriter client) {
      this.client = client;
    }

    @Override
    public void write(char[] from, int offset, int count) throws IOException {
      if (fits(count)) {
        text.append(from, offset, count);
      }
      sendHeldBack();
      int now = sendable(count);
      client.write(from, offset, now);
      if (now < count) {
        char last = from[offset + now];
        heldBack.set(() -> client.write(last));
      }
    }

    @Override
    public void flush() throws IOException {
      flushIfStreaming(client::flush);
    }

    @Override
    public void close() throws IOException {
      flush();
    }
  }
}
