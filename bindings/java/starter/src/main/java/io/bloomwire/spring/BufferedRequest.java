package io.bloomwire.spring;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.MediaType;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.StringUtils;

/** Passes everything through until {@link #buffer} is called, and then serves the body again. */
final class BufferedRequest extends HttpServletRequestWrapper {
  private static final int MAX_FIELDS = 10_000;

  private ServletInputStream stream;
  private BufferedReader reader;
  private Map<String, String[]> fields;

  BufferedRequest(HttpServletRequest request) {
    super(request);
  }

  byte[] buffer(int limit) throws IOException, Refusal {
    byte[] body =
        getContentLengthLong() > limit ? null : super.getInputStream().readNBytes(limit + 1);
    if (body == null || body.length > limit) {
      throw new Refusal(413, "The request's body is larger than " + limit + " bytes.");
    }
    stream = new Body(new ByteArrayInputStream(body));
    String form = MediaType.APPLICATION_FORM_URLENCODED_VALUE;
    if (body.length > 0
        && getMethod().equals("POST")
        && StringUtils.startsWithIgnoreCase(getContentType(), form)) {
      fields = parseForm(body);
    }
    return body;
  }

  /** The container no longer parses a form once its stream has been read. */
  private Map<String, String[]> parseForm(byte[] body) throws Refusal {
    var all = new LinkedMultiValueMap<String, String>();
    super.getParameterMap().forEach((name, values) -> all.addAll(name, List.of(values)));
    Charset charset = charset();
    String[] pairs = new String(body, charset).split("&", MAX_FIELDS + 1);
    if (pairs.length > MAX_FIELDS) {
      throw new Refusal(413, "The form has more than " + MAX_FIELDS + " fields.");
    }
    for (String pair : pairs) {
      String[] halves = pair.split("=", 2);
      if (!halves[0].isEmpty()) {
        all.add(decode(halves[0], charset), halves.length == 2 ? decode(halves[1], charset) : "");
      }
    }
    var parsed = new LinkedHashMap<String, String[]>();
    all.forEach((name, values) -> parsed.put(name, values.toArray(String[]::new)));
    return Collections.unmodifiableMap(parsed);
  }

  private static String decode(String text, Charset charset) throws Refusal {
    try {
      return URLDecoder.decode(text, charset);
    } catch (IllegalArgumentException error) {
      throw new Refusal(400, "The form has a % that two hexadecimal digits do not follow.");
    }
  }

  private Charset charset() {
    String name = getCharacterEncoding();
    return name == null ? StandardCharsets.UTF_8 : Charset.forName(name);
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    return stream == null ? super.getInputStream() : stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (stream == null) {
      return super.getReader();
    }
    if (reader == null) {
      reader = new BufferedReader(new InputStreamReader(stream, charset()));
    }
    return reader;
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    return fields == null ? super.getParameterMap() : fields;
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return fields == null ? super.getParameterNames() : Collections.enumeration(fields.keySet());
  }

  @Override
  public String[] getParameterValues(String name) {
    return fields == null ? super.getParameterValues(name) : fields.get(name);
  }

  @Override
  public String getParameter(String name) {
    if (fields == null) {
      return super.getParameter(name);
    }
    return fields.containsKey(name) ? fields.get(name)[0] : null;
  }

  private static final class Body extends ServletInputStream {
    private final ByteArrayInputStream bytes;

    Body(ByteArrayInputStream bytes) {
      this.bytes = bytes;
    }

    @Override
    public int read() {
      return bytes.read();
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      return bytes.read(into, offset, length);
    }

    @Override
    public int available() {
      return bytes.available();
    }

    @Override
    public boolean isFinished() {
      return bytes.available() == 0;
    }

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void setReadListener(ReadListener listener) {
      try {
        listener.onDataAvailable();
        listener.onAllDataRead();
      } catch (IOException error) {
        listener.onError(error);
      }
    }
  }
}
