// Drives Bloomwire's operations over a blocking hiredis connection. Copy it, and adapt it to your
// client. As with any use of hiredis, ignore SIGPIPE, or a dropped connection ends your process.

#pragma once

#include <bloomwire.h>
#include <hiredis/hiredis.h>
#include <string.h>
#include <time.h>

// Returns what bloomwire_operation_keys() gave for more keys, or bloomwire_operation_end_keys()
// for none. Any negative status fails the operation, which would otherwise lack those keys.
typedef bloomwire_status (*key_source)(bloomwire_operation *operation);

static inline void pass_error(bloomwire_operation *operation, size_t index, const char *text) {
  bloomwire_operation_reply(operation, index, true, text, strlen(text));
}

// Pipelines a step's requests, and passes on each one's reply or error. A request that gets
// neither fails the operation.
static inline void exchange(redisContext *redis, bloomwire_operation *operation,
                            const bloomwire_step *step) {
  for (size_t i = 0; i < step->request_count; i++) {
    const bloomwire_request *request = &step->requests[i];
    redisAppendCommandArgv(redis, (int)request->word_count, (const char **)request->words,
                           request->sizes);
  }
  for (size_t i = 0; i < step->request_count; i++) {
    void *received = NULL;
    const bool is_broken = redisGetReply(redis, &received) != REDIS_OK;
    const redisReply *reply = (const redisReply *)received;
    if (is_broken) {
      pass_error(operation, i, redis->errstr);
    } else if (reply && (reply->type == REDIS_REPLY_STRING || reply->type == REDIS_REPLY_ERROR)) {
      bloomwire_operation_reply(operation, i, reply->type == REDIS_REPLY_ERROR, reply->str,
                                reply->len);
    } else {
      pass_error(operation, i, "no string came back: is the connection in MULTI, or non-blocking?");
    }
    freeReplyObject(received);
  }
}

// Runs the operation to its end. `source` may be null unless the operation was given one.
static inline bloomwire_status run(redisContext *redis, bloomwire_operation *operation,
                                   key_source source) {
  for (;;) {
    bloomwire_step step;
    const bloomwire_status status = bloomwire_operation_step(operation, &step);
    if (status < 0 || step.kind == BLOOMWIRE_STEP_DONE) return status;
    if (step.kind == BLOOMWIRE_STEP_SEND) exchange(redis, operation, &step);
    if (step.kind == BLOOMWIRE_STEP_KEYS && (!source || source(operation) < 0)) {
      bloomwire_operation_end_keys(operation, true);
    }
    if (step.kind == BLOOMWIRE_STEP_WAIT) {
      const struct timespec time = {(time_t)(step.wait_ms / 1000),
                                    (long)(step.wait_ms % 1000) * 1000000};
      nanosleep(&time, NULL);
    }
  }
}
