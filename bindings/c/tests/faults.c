// What Redis can do to a filter, on a server of this test's own, in the working folder.

#include "operations.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Enough for a batch to take several steps.
enum { COUNT = 40000 };

static int64_t ids[COUNT];
static const bloomwire_keys all = {BLOOMWIRE_KEYS_INT64, COUNT, ids, 0, NULL, 0};
static const bloomwire_keys few = {BLOOMWIRE_KEYS_INT64, 3, ids, 0, NULL, 0};
static bloomwire_redis_filter *filter;
static pid_t server;

static bool replies(const char *command, const char *expected) {
  redisReply *reply = redis->err ? NULL : redisCommand(redis, command);
  const bool is_expected = reply && reply->str && !strcmp(reply->str, expected);
  freeReplyObject(reply);
  return is_expected;
}

static void reconnect(void) {
  for (int tries = 0; tries < 3000; tries++) {
    redisFree(redis);
    redis = redisConnectUnix("redis.sock");
    if (replies("PING", "PONG")) return;
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
  }
  CHECK(!"the server answers");
}

static void start_server(void) {
  server = fork();
  CHECK(server >= 0);
  if (server == 0) {
    execlp("redis-server", "redis-server", "--port", "0", "--unixsocket", "redis.sock", "--save",
           "", "--logfile", "redis.log", (char *)NULL);
    _exit(EXIT_FAILURE);
  }
  reconnect();
}

static void kill_server(void) {
  if (server > 0 && !kill(server, SIGKILL)) waitpid(server, NULL, 0);
  server = 0;
}

static bloomwire_status look_up(const bloomwire_keys *keys) {
  static bool found[COUNT];
  const bloomwire_status status =
      finish(bloomwire_redis_filter_contains_many(filter, keys, &operation), NULL);
  CHECK((bloomwire_operation_take_answers(operation, found, keys->count) < 0) == (status < 0));
  CHECK(status < 0 || !memchr(found, false, keys->count));
  return status;
}

static void the_connection_drops_mid_batch(void) {
  OK(finish(bloomwire_redis_filter_add_many(filter, &all, &operation), NULL));
  OK(look_up(&all));
  for (int is_add = 0; is_add < 2; is_add++) {
    const bloomwire_status started =
        is_add ? bloomwire_redis_filter_add_many(filter, &all, &operation)
               : bloomwire_redis_filter_contains_many(filter, &all, &operation);
    bloomwire_step step;
    OK(bloomwire_operation_step(operation, &step));
    exchange(redis, operation, &step);
    CHECK(!shutdown(redis->fd, SHUT_RDWR));
    FAILS(finish(started, NULL), REDIS, "Broken pipe");
    CHECK(look_up(&few) == BLOOMWIRE_ERROR_REDIS);
    reconnect();
    OK(look_up(&all));
  }
}

static void a_transaction_is_no_client(void) {
  CHECK(replies("MULTI", "OK"));
  FAILS(finish(bloomwire_redis_filter_contains_many(filter, &few, &operation), NULL), REDIS,
        "MULTI");
  CHECK(replies("DISCARD", "OK"));
  OK(look_up(&few));
}

static void redis_is_full(const bloomwire_keys *new_keys) {
  CHECK(replies("CONFIG SET maxmemory 1", "OK"));
  CHECK(finish(bloomwire_redis_filter_add_many(filter, new_keys, &operation), NULL) ==
        BLOOMWIRE_ERROR_FULL);
  OK(look_up(&few));
  CHECK(replies("CONFIG SET maxmemory 0", "OK"));
}

static void redis_restarts(const bloomwire_keys *new_keys) {
  CHECK(replies("SAVE", "OK"));
  kill_server();
  CHECK(look_up(&few) == BLOOMWIRE_ERROR_REDIS);
  start_server();
  OK(look_up(&all));

  check_answers(bloomwire_redis_filter_add_many(filter, new_keys, &operation), "111");
  kill_server();
  start_server();
  CHECK(look_up(new_keys) == BLOOMWIRE_ERROR_REPLACED);

  kill_server();
  CHECK(!unlink("dump.rdb"));
  start_server();
  CHECK(look_up(&few) == BLOOMWIRE_ERROR_MISSING);
}

int main(void) {
  CHECK(signal(SIGPIPE, SIG_IGN) != SIG_ERR && !atexit(kill_server));
  for (int i = 0; i < COUNT; i++) {
    ids[i] = i;
  }
  const bloomwire_keys new_keys = {BLOOMWIRE_KEYS_JOINED, 3, "a,b,c", 5, NULL, ','};
  bloomwire_params params;
  OK(bloomwire_params_plan(6000000, 0.001, 0, 0, &params));
  start_server();
  OK(finish(bloomwire_redis_create("f", 1, &params, NULL, false, &operation), NULL));
  filter = taken();

  the_connection_drops_mid_batch();
  a_transaction_is_no_client();
  redis_is_full(&new_keys);
  redis_restarts(&new_keys);
  puts("C faults: 4 passed, 0 failed");
  return 0;
}
