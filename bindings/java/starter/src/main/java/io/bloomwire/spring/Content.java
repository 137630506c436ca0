package io.bloomwire.spring;

import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.TreeMap;
import org.springframework.web.multipart.MultipartHttpServletRequest;
import org.springframework.web.util.WebUtils;

/** Digests a request's query and body, and leaves both for the handler. */
final class Content {
  private Content() {}

  static String digest(HttpServletRequest request, BufferedRequest buffered)
      throws Refusal, IOException, ServletException {
    MessageDigest digest = sha256();
    var out = new DataOutputStream(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    write(out, request.getQueryString());
    write(out, (String) request.getAttribute(RequestDispatcher.FORWARD_QUERY_STRING));
    if (WebUtils.getNativeRequest(request, MultipartHttpServletRequest.class) != null) {
      // By parts, as the boundary differs each time that a browser sends a form.
      for (Part part : request.getParts()) {
        write(out, part.getName());
        write(out, part.getSubmittedFileName());
        write(out, part.getContentType());
        out.writeLong(part.getSize());
        try (var content = part.getInputStream()) {
          content.transferTo(out);
        }
      }
    } else {
      write(out, buffered.buffer());
      // A filter that asked for a parameter has left a form's fields and no body.
      for (var field : new TreeMap<>(request.getParameterMap()).entrySet()) {
        write(out, field.getKey());
        out.writeInt(field.getValue().length);
        for (String value : field.getValue()) {
          write(out, value);
        }
      }
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException error) {
      throw new IllegalStateException(error);
    }
  }

  private static void write(DataOutputStream out, String text) throws IOException {
    write(out, text == null ? new byte[0] : text.getBytes(StandardCharsets.UTF_8));
  }

  private static void write(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
