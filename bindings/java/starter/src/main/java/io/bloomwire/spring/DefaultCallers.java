package io.bloomwire.spring;

import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;

/** Needs only the servlet API, through which Spring Security shows its user too. */
final class DefaultCallers implements Callers {
  @Override
  public String identify(HttpServletRequest request) {
    var principal = request.getUserPrincipal();
    if (principal != null && StringUtils.hasText(principal.getName())) {
      return "user\n" + principal.getName();
    }
    var session = request.getSession(false);
    // A session that began with this request is not the one that its repeat will get.
    String sessionId = session == null || session.isNew() ? "" : session.getId();
    String credentials = request.getHeader(HttpHeaders.AUTHORIZATION);
    if (credentials == null || isPlaceholder(credentials)) {
      return sessionId.isEmpty() ? null : "session\n" + sessionId;
    }
    return "credentials\n" + credentials + "\n" + sessionId;
  }

  /** Pages send these for everyone who has not signed in. */
  private static boolean isPlaceholder(String credentials) {
    return credentials.matches("(?i)(bearer|basic|token)? *(null|undefined)?");
  }
}
