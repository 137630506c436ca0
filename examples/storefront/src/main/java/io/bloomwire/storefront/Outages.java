package io.bloomwire.storefront;

import io.bloomwire.RedisFilterException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Reports a Redis that is down or too slow as something to try again. */
@RestControllerAdvice
class Outages {
  private static final Logger LOG = LoggerFactory.getLogger(Outages.class);

  @ExceptionHandler({
    RedisFilterException.class,
    RedisConnectionFailureException.class,
    RedisSystemException.class,
    QueryTimeoutException.class
  })
  ProblemDetail unavailable(RuntimeException cause) {
    LOG.warn("A request failed: {}", cause.toString());
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.SERVICE_UNAVAILABLE, "The shop cannot do that just now. Try again.");
  }
}
