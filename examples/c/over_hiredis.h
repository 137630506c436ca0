// Drives Bloomwire's operations over a hiredis connection. Copy it, and adapt it to your client.

#include <bloomwire.h>
#include <hiredis/hiredis.h>
#include <string.h>
#include <time.h>

// Calls bloomwire_operation_keys() with more keys, or bloomwire_operation_end_keys().
typedef void (*key_source)(bloomwire_operation *operation);

// Pipelines a step's requests, and passes on each one's reply or error.
static inline void exchange(redisContext *redis, bloomwire_operation *operation,
                            const bloomwire_step *step) {
  for (size_t i = 0; i < step->request_count; i++) {
    const bloomwire_request *request = &step->requests[i];
    redisAppendCommandArgv(redis, (int)request->word_count, (const char **)request->words,
                           request->sizes);
  }
  for (size_t i = 0; i < step->request_count; i++) {
    void *received = NULL;
    if (redisGetReply(redis, &received) != REDIS_OK) {
      bloomwire_operation_reply(operation, i, true, redis->errstr, strlen(redis->errstr));
      continue;
    }
    const redisReply *reply = received;
    bloomwire_operation_reply(operation, i, reply->type == REDIS_REPLY_ERROR, reply->str,
                              reply->len);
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
    if (step.kind == BLOOMWIRE_STEP_KEYS && source) source(operation);
    if (step.kind == BLOOMWIRE_STEP_WAIT) {
      const struct timespec time = {(time_t)(step.wait_ms / 1000),
                                    (long)(step.wait_ms % 1000) * 1000000};
      nanosleep(&time, NULL);
    }
  }
}
