package io.bloomwire.spring;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.MessageDigest;

/**
 * A request's body, digested as it is read. A later filter may read it before the guard is asked,
 * and give the handler a copy, so what is left then would make all bodies look alike.
 */
final class BodyStream extends ServletInputStream {
  private final ServletInputStream client;
  private final int limit;
  private final MessageDigest digest = Content.sha256();
  private long length;
  private ByteArrayInputStream rest;

  BodyStream(ServletInputStream client, int limit) {
    this.client = client;
    this.limit = limit;
  }

  /** Takes what is unread, to be read again from here. Null if the whole is past the limit. */
  byte[] buffer() throws IOException {
    byte[] unread = readNBytes((int) Math.max(0, limit + 1 - length));
    rest = new ByteArrayInputStream(unread);
    return length > limit ? null : unread;
  }

  byte[] digest() {
    return digest.digest();
  }

  @Override
  public int read() throws IOException {
    if (rest != null) {
      return rest.read();
    }
    int value = client.read();
    if (value >= 0 && fits(1)) {
      digest.update((byte) value);
    }
    return value;
  }

  @Override
  public int read(byte[] into, int offset, int most) throws IOException {
    if (rest != null) {
      return rest.read(into, offset, most);
    }
    int count = client.read(into, offset, most);
    if (count > 0 && fits(count)) {
      digest.update(into, offset, count);
    }
    return count;
  }

  private boolean fits(int more) {
    length += more;
    return length <= limit;
  }

  @Override
  public int available() throws IOException {
    return rest == null ? client.available() : rest.available();
  }

  @Override
  public boolean isFinished() {
    return rest == null ? client.isFinished() : rest.available() == 0;
  }

  @Override
  public boolean isReady() {
    return rest != null || client.isReady();
  }

  @Override
  public void setReadListener(ReadListener listener) {
    if (rest == null) {
      client.setReadListener(listener);
      return;
    }
    try {
      listener.onDataAvailable();
      listener.onAllDataRead();
    } catch (IOException error) {
      listener.onError(error);
    }
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
