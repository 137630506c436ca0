package io.bloomwire.spring;

import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.http.converter.HttpMessageNotWritableException;
import org.springframework.web.HttpMediaTypeNotAcceptableException;
import org.springframework.web.servlet.DispatcherServlet;

/**
 * One request through all its dispatches. Its claim is released only if the handler itself failed,
 * and is otherwise completed, so that nothing that may have taken effect runs again.
 */
final class Exchange implements AsyncListener {
  private static final String ATTRIBUTE = Exchange.class.getName();

  final BufferedRequest request;
  final RecordedResponse response;

  private final AtomicBoolean isOpen = new AtomicBoolean();
  private DispatcherType guardedDispatch;
  private Leases.Lease lease;
  private String strangerToken;
  private Consumer<Supplier<byte[]>> completion;
  private volatile boolean hasResult;
  private volatile boolean hasReturned;
  private volatile boolean isCutShort;

  Exchange(HttpServletRequest request, HttpServletResponse response, int maxBody) {
    this.request = new BufferedRequest(request, maxBody);
    this.response = new RecordedResponse(response);
    request.setAttribute(ATTRIBUTE, this);
  }

  static Exchange of(HttpServletRequest request) {
    return (Exchange) request.getAttribute(ATTRIBUTE);
  }

  /** True only once: a forward or an async dispatch is no repeat of its own request. */
  boolean begin(HttpServletRequest current) {
    if (guardedDispatch != null) {
      return false;
    }
    guardedDispatch = current.getDispatcherType();
    return true;
  }

  void admit(
      Leases.Lease lease,
      String strangerToken,
      int maxReplay,
      Consumer<Supplier<byte[]>> completion) {
    this.lease = lease;
    this.strangerToken = strangerToken;
    this.completion = completion;
    response.record(maxReplay, request::isAsyncStarted);
    isOpen.set(true);
  }

  /** False in the error page that a failed handler's request is forwarded to. */
  private boolean isGuardedHandler(HttpServletRequest current) {
    DispatcherType type = current.getDispatcherType();
    return isOpen.get() && (type == guardedDispatch || type == DispatcherType.ASYNC);
  }

  void resultSeen(HttpServletRequest current) {
    hasResult |= isGuardedHandler(current);
  }

  void handlerReturned(HttpServletRequest current) {
    resultSeen(current);
    hasReturned |= isGuardedHandler(current);
    if (strangerToken != null) {
      Tokens.markSession(current, strangerToken);
    }
  }

  /** Ends a dispatch, from which {@code thrown} escaped unless it is null. */
  void dispatched(HttpServletRequest current, Throwable thrown) {
    if (isOpen.get() && thrown == null && current.isAsyncStarted()) {
      current.getAsyncContext().addListener(this);
      if (current.getAsyncContext().hasOriginalRequestAndResponse()) {
        response.noteBypass();
      }
    } else if (isOpen.getAndSet(false)) {
      settle(thrown != null ? thrown : current.getAttribute(DispatcherServlet.EXCEPTION_ATTRIBUTE));
    }
  }

  private void settle(Object failure) {
    boolean hasAnswered = hasReturned && failure == null;
    if (hasAnswered && response.getStatus() < 500) {
      completion.accept(() -> Replay.of(response));
    } else if (!hasAnswered && response.isClientGone() && response.body() == null) {
      // The body was past the limit anyway, and the status that went out stands.
      completion.accept(() -> Replay.of(response));
    } else if (isCutShort || (!hasAnswered && (hasResult || arisesAfterHandler(failure)))) {
      completion.accept(Replay::unknown);
    } else {
      lease.release();
    }
  }

  private static boolean arisesAfterHandler(Object failure) {
    return failure instanceof HttpMessageNotWritableException
        || failure instanceof HttpMediaTypeNotAcceptableException;
  }

  /** The work may go on after its request has timed out. */
  @Override
  public void onTimeout(AsyncEvent event) {
    isCutShort = true;
  }

  @Override
  public void onError(AsyncEvent event) {
    isCutShort = true;
  }

  /** Settles a request that ended without another dispatch. */
  @Override
  public void onComplete(AsyncEvent event) {
    if (isOpen.getAndSet(false)) {
      completion.accept(Replay::unknown);
    }
  }

  @Override
  public void onStartAsync(AsyncEvent event) {
    // The dispatch that started it adds this listener again as it ends.
  }
}
