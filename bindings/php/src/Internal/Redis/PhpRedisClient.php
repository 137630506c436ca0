<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use Bloomwire\Exception\InvalidArgumentException;
use Redis;
use RedisCluster;
use RedisClusterException;
use RedisException;

use function count;
use function is_string;

/** @internal The phpredis extension. Its script calls prefix keys, and never serialize or compress. */
final class PhpRedisClient implements Client
{
    public function __construct(private readonly Redis|RedisCluster $redis)
    {
    }

    public function send(array $requests): array
    {
        // RedisCluster has no pipeline.
        return $this->redis instanceof Redis
            ? $this->exchange($requests)
            : array_map(fn (Request $request) => $this->exchange([$request])[0], $requests);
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
            $database = $this->redis instanceof Redis ? (int) $this->redis->getDbNum() : 0;
            $this->redis->clearLastError();
            $replies = count($requests) === 1 ? [$this->call($requests[0])] : $this->pipeline($requests);
            foreach ($replies as $index => $reply) {
                if (!is_string($reply)) {
                    // Errors that are not thrown come as false, and only the last one's text is kept.
                    $text = $this->redis->getLastError() ?? throw new RedisException('the client gave no reply');
                    $replies[$index] = new RedisException($text);
                }
            }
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
    private function pipeline(array $requests): array
    {
        $this->redis->pipeline();
        array_map($this->call(...), $requests);
        $replies = $this->redis->exec();
        return is_array($replies) && count($replies) === count($requests)
            ? $replies
            : throw new RedisException('the client lost replies of a pipeline');
    }

    /** A server's error starts with a code in capitals. A pipeline chains all of its exceptions. */
    private static function isFromServer(\Throwable $error): bool
    {
        return preg_match('/^[A-Z]{3,} /', $error->getMessage()) === 1
            && ($error->getPrevious() === null || self::isFromServer($error->getPrevious()));
    }

    /**
     * After a script times out phpredis keeps the connection, and would give the late reply to the
     * next command: one key's answer for another. It reconnects by itself, but to database 0.
     */
    private function hangUp(int $database): void
    {
        try {
            $this->redis->close();
            if ($database !== 0) {
                $this->redis->select($database);
            }
        } catch (RedisException | RedisClusterException) {
            // The first failure is the one to report.
        }
    }
}
