package io.bloomwire.spring;

import io.bloomwire.Claim;
import io.bloomwire.spring.BloomwireProperties.Idempotency;
import io.bloomwire.spring.BloomwireProperties.NoRepeat;
import io.bloomwire.spring.BloomwireProperties.Rule;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;

/** Decides whether a guarded request runs, is refused or gets a replay. */
final class Admissions {
  private final Leases leases;
  private final Callers callers;
  private final String application;

  Admissions(Leases leases, Callers callers, String application) {
    this.leases = leases;
    this.callers = callers;
    this.application = application;
  }

  /** True if the handler should run, and false if a replay was sent. */
  boolean admit(HttpServletRequest request, Exchange exchange, Rule rule)
      throws Refusal, IOException, ServletException {
    if (rule instanceof Idempotency idempotency) {
      return runOnce(request, exchange, idempotency);
    }
    stopRepeat(request, exchange, (NoRepeat) rule);
    return true;
  }

  private void stopRepeat(HttpServletRequest request, Exchange exchange, NoRepeat rule)
      throws Refusal, IOException, ServletException {
    String content = Content.digest(request, exchange.request);
    String token = Tokens.submitToken(request, rule.header());
    if (token.isEmpty() && rule.required()) {
      throw new Refusal(400, "The " + rule.header() + " header is required.");
    }
    String caller = caller(request, token);
    if (caller.isEmpty() && !Tokens.looksRandom(token)) {
      // Nothing tells this stranger's repeat from another stranger's request.
      if (rule.allowStrangers()) {
        return;
      }
      throw new Refusal(
          400,
          "An anonymous request needs a session, or a random %s such as a UUID."
              .formatted(rule.header()));
    }
    long start = System.nanoTime();
    Leases.Answer answer =
        leases.claim(scope(request, "repeat", caller, token, content), List.of(content));
    if (answer.status() != Claim.Status.ACQUIRED) {
      throw new Refusal(rule.status(), rule.message());
    }
    exchange.admit(
        answer.lease(),
        caller.isEmpty() ? token : null,
        0,
        replay -> {
          Duration left = rule.window().minusNanos(System.nanoTime() - start);
          answer.lease().complete(new byte[0], left);
        });
  }

  private boolean runOnce(HttpServletRequest request, Exchange exchange, Idempotency rule)
      throws Refusal, IOException, ServletException {
    String token = Tokens.idempotencyKey(request);
    String content = Content.digest(request, exchange.request);
    String caller = caller(request, token);
    // Tenants on two hosts may each have a user of one name, who must not get the other's replay.
    List<String> fingerprint = List.of(content, request.getServerName());
    if (caller.isEmpty()) {
      if (!Tokens.looksRandom(token)) {
        throw new Refusal(400, "An anonymous Idempotency-Key must be random, such as a UUID.");
      }
      String agent = Objects.requireNonNullElse(request.getHeader(HttpHeaders.USER_AGENT), "");
      // In the key, these would let a retry from a new address run again. Here they refuse it.
      fingerprint = List.of(content, request.getServerName(), request.getRemoteAddr(), agent);
    }
    Leases.Answer answer =
        leases.claim(scope(request, "idempotent", caller, token, ""), fingerprint);
    return switch (answer.status()) {
      case IN_PROGRESS ->
          throw Refusal.temporary(409, "A request with this Idempotency-Key is still running.");
      case CONFLICT ->
          throw new Refusal(422, "This Idempotency-Key was used for a different request.");
      case DONE -> {
        Replay.send(answer.result(), exchange.response);
        yield false;
      }
      case ACQUIRED -> {
        exchange.admit(
            answer.lease(),
            caller.isEmpty() ? token : null,
            (int) rule.maxReplay().toBytes(),
            replay -> answer.lease().complete(replay.get(), rule.keep()));
        yield true;
      }
    };
  }

  /** Empty for a stranger. */
  private String caller(HttpServletRequest request, String token) {
    String caller = Tokens.beganSession(request, token) ? null : callers.identify(request);
    return StringUtils.hasText(caller) ? caller : "";
  }

  private List<String> scope(
      HttpServletRequest request, String kind, String caller, String token, String content) {
    // Several paths may forward to one handler.
    Object first = request.getAttribute(RequestDispatcher.FORWARD_REQUEST_URI);
    String path = Objects.toString(first, request.getRequestURI());
    return List.of(kind, application, caller, request.getMethod(), path, token, content);
  }
}
