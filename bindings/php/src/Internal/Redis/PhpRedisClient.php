<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use Bloomwire\Exception\InvalidArgumentException;
use Redis;
use RedisCluster;
use RedisClusterException;
use RedisException;
use Throwable;
use WeakMap;

use function count;
use function is_string;

/** @internal The phpredis extension. Its script calls prefix keys, and never serialize or compress. */
final class PhpRedisClient implements Client
{
    /** @var ?WeakMap<Redis, true> Clients that lost their connection, and may be in the wrong database. */
    private static ?WeakMap $strayed = null;

    public function __construct(private readonly Redis|RedisCluster $redis)
    {
    }

    public function send(array $requests): array
    {
        $turn = new Turn($this->redis);
        // RedisCluster has no pipeline.
        $replies = $this->redis instanceof Redis
            ? $this->exchange($requests)
            : array_map(fn (Request $request) => $this->exchange([$request])[0], $requests);
        unset($turn);
        return $replies;
    }

    /**
     * @param non-empty-list<Request> $requests
     * @return list<string|\Exception>
     */
    private function exchange(array $requests): array
    {
        $database = 0;
        try {
            if ($this->redis->getMode() !== Redis::ATOMIC) {
                throw new InvalidArgumentException(self::NOT_ATOMIC);
            }
            if ($this->redis instanceof Redis) {
                $database = (int) $this->redis->getDbNum();
                self::reselect($this->redis, $database);
            }
            $this->redis->clearLastError();
            $replies = count($requests) > 1 && $this->redis instanceof Redis
                ? $this->pipeline($this->redis, $requests)
                : [$this->call($requests[0])];
            foreach ($replies as $index => $reply) {
                if (!is_string($reply)) {
                    // Errors that are not thrown come as false, and only the last one's text is kept.
                    $text = $this->redis->getLastError() ?? throw new RedisException('the client gave no reply');
                    $replies[$index] = new RedisException($text);
                }
            }
            /** @var list<string|RedisException> */
            return $replies;
        } catch (RedisException | RedisClusterException $error) {
            if (!self::isFromServer($error)) {
                $this->hangUp($database);
            }
            return array_fill(0, count($requests), $error);
        }
    }

    private function call(Request $request): mixed
    {
        return $this->redis->{$request->command}($request->script, $request->words, $request->keyCount);
    }

    /**
     * @param list<Request> $requests
     * @return list<mixed>
     */
    private function pipeline(Redis $redis, array $requests): array
    {
        try {
            $redis->pipeline();
            array_map($this->call(...), $requests);
            $replies = $redis->exec();
        } catch (Throwable $error) {
            // A signal handler that throws would leave the client queueing for good.
            if (!$error instanceof RedisException) {
                $redis->discard();
            }
            throw $error;
        }
        return is_array($replies) && count($replies) === count($requests)
            ? array_values($replies)
            : throw new RedisException('the client lost replies of a pipeline');
    }

    /** A server's error starts with a code in capitals. A pipeline chains all of its exceptions. */
    private static function isFromServer(Throwable $error): bool
    {
        $previous = $error->getPrevious();
        return preg_match('/^[A-Z]{3,} /', $error->getMessage()) === 1
            && ($previous === null || self::isFromServer($previous));
    }

    /**
     * After a script times out phpredis keeps the connection, and would give the late reply to the
     * next command: one key's answer for another. It reconnects by itself, but to database 0.
     */
    private function hangUp(int $database): void
    {
        try {
            if ($this->redis instanceof RedisCluster) {
                $this->redis->close();
                return;
            }
            self::$strayed ??= new WeakMap();
            self::$strayed[$this->redis] = true;
            $this->redis->close();
            if ($database !== 0) {
                self::reselect($this->redis, $database);
            }
        } catch (RedisException | RedisClusterException) {
            // The first failure is the one to report, and the next exchange selects before it sends.
        }
    }

    private static function reselect(Redis $redis, int $database): void
    {
        if (isset(self::$strayed[$redis])) {
            if ($database !== 0 && !$redis->select($database)) {
                throw new RedisException("the client cannot return to database $database");
            }
            unset(self::$strayed[$redis]);
        }
    }
}
