package io.bloomwire.spring;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.springframework.http.MediaType;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.util.StringUtils;

/** Watches the body until {@link #buffer} is called, and then serves the rest of it again. */
final class BufferedRequest extends HttpServletRequestWrapper {
  private static final int MAX_FIELDS = 10_000;

  private final int limit;
  private BodyStream stream;
  private BufferedReader reader;
  private MultiValueMap<String, String> form;

  BufferedRequest(HttpServletRequest request, int limit) {
    super(request);
    this.limit = limit;
  }

  /** Gives the digest of the whole body. */
  byte[] buffer() throws IOException, Refusal {
    byte[] unread = getContentLengthLong() > limit ? null : getInputStream().buffer();
    if (unread == null) {
      throw new Refusal(413, "The request's body is larger than " + limit + " bytes.");
    }
    String type = MediaType.APPLICATION_FORM_URLENCODED_VALUE;
    if (unread.length > 0
        && getMethod().equals("POST")
        && StringUtils.startsWithIgnoreCase(getContentType(), type)) {
      form = parseForm(unread);
    }
    return stream.digest();
  }

  /** The container no longer parses a form once its stream has been read. */
  private MultiValueMap<String, String> parseForm(byte[] body) throws Refusal {
    var fields = new LinkedMultiValueMap<String, String>();
    Charset charset = Charset.forName(Objects.requireNonNullElse(getCharacterEncoding(), "UTF-8"));
    String[] pairs = new String(body, charset).split("&", MAX_FIELDS + 1);
    if (pairs.length > MAX_FIELDS) {
      throw new Refusal(413, "The form has more than " + MAX_FIELDS + " fields.");
    }
    for (String pair : pairs) {
      String[] halves = pair.split("=", 2);
      if (!halves[0].isEmpty()) {
        fields.add(
            decode(halves[0], charset), halves.length == 2 ? decode(halves[1], charset) : "");
      }
    }
    return fields;
  }

  private static String decode(String text, Charset charset) throws Refusal {
    try {
      return URLDecoder.decode(text, charset);
    } catch (IllegalArgumentException error) {
      throw new Refusal(400, "The form has a % that two hexadecimal digits do not follow.");
    }
  }

  @Override
  public BodyStream getInputStream() throws IOException {
    if (stream == null) {
      stream = new BodyStream(super.getInputStream(), limit);
    }
    return stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (reader == null) {
      String charset = Objects.requireNonNullElse(getCharacterEncoding(), "ISO-8859-1");
      reader = new BufferedReader(new InputStreamReader(getInputStream(), charset));
    }
    return reader;
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    if (form == null) {
      return super.getParameterMap();
    }
    var all = new LinkedHashMap<>(super.getParameterMap());
    form.keySet().forEach(name -> all.put(name, getParameterValues(name)));
    return Collections.unmodifiableMap(all);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return form == null
        ? super.getParameterNames()
        : Collections.enumeration(getParameterMap().keySet());
  }

  /** The container is asked each time, as a forward or an include adds parameters beneath us. */
  @Override
  public String[] getParameterValues(String name) {
    String[] ofQuery = super.getParameterValues(name);
    return form == null || !form.containsKey(name)
        ? ofQuery
        : StringUtils.concatenateStringArrays(ofQuery, form.get(name).toArray(String[]::new));
  }

  @Override
  public String getParameter(String name) {
    String ofQuery = super.getParameter(name);
    return ofQuery != null || form == null ? ofQuery : form.getFirst(name);
  }
}
