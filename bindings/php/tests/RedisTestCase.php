<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Predis;
use Redis;
use RedisCluster;

/** Clients of the servers that `with_redis` starts. A kind is a row of `clients`. */
abstract class RedisTestCase extends TestCase
{
    public static function clients(): array
    {
        $kinds = [];
        foreach (['phpredis', 'phpredis cluster', 'predis', 'predis cluster'] as $kind) {
            $kinds += [$kind => [$kind], "$kind tuned" => ["$kind tuned"]];
        }
        return $kinds;
    }

    public static function standaloneClients(): array
    {
        return array_filter(self::clients(), fn ($row) => !str_contains($row[0], 'cluster'));
    }

    protected function setUp(): void
    {
        // Predis 1's prefixes use a syntax that PHP 8.2 deprecates.
        $previous = set_error_handler(function ($level, $message, $file, $line) use (&$previous) {
            return ($level === E_DEPRECATED && str_contains($file, '/Predis/'))
                || $previous($level, $message, $file, $line);
        });
    }

    protected function tearDown(): void
    {
        restore_error_handler();
    }

    /** A tuned client has a key prefix, and every setting that changes its replies. */
    protected static function connect(string $kind, float $timeout = 20, ?int $port = null): object
    {
        [$cluster, $tuned] = [str_contains($kind, 'cluster'), str_contains($kind, 'tuned')];
        $port ??= self::port($kind);
        if (str_starts_with($kind, 'predis')) {
            $address = "tcp://127.0.0.1:$port?read_write_timeout=$timeout";
            $options = $tuned ? ['prefix' => 'app:', 'exceptions' => false] : [];
            $options += $cluster ? ['cluster' => 'redis', 'parameters' => ['read_write_timeout' => $timeout]] : [];
            return new Predis\Client($cluster ? [$address] : $address, $options);
        }
        $client = $cluster ? new RedisCluster(null, ["127.0.0.1:$port"], 20, $timeout) : new Redis();
        $cluster || $client->connect('127.0.0.1', $port, 20, null, 0, $timeout);
        if ($tuned) {
            $client->setOption(Redis::OPT_PREFIX, 'app:');
            $client->setOption(Redis::OPT_SERIALIZER, Redis::SERIALIZER_PHP);
            $client->setOption(Redis::OPT_COMPRESSION, Redis::COMPRESSION_LZF);
            $client->setOption(Redis::OPT_REPLY_LITERAL, true);
        }
        return $client;
    }

    /** Runs a command on every server behind this kind of client. */
    protected static function everywhere(string $kind, string ...$command): array
    {
        $ports = [self::port($kind)];
        if (str_contains($kind, 'cluster')) {
            $ports = array_column(self::connect('phpredis cluster')->_masters(), 1);
        }
        return array_map(fn ($port) => self::connect('phpredis', port: $port)->rawCommand(...$command), $ports);
    }

    protected static function freshName(): string
    {
        return bin2hex(random_bytes(8));
    }

    protected static function keys(int $count, string $stem = 'key'): array
    {
        return array_map(fn ($number) => "$stem-$number", range(1, $count));
    }

    private static function port(string $kind): int
    {
        $port = getenv(str_contains($kind, 'cluster') ? 'REDIS_CLUSTER_PORT' : 'REDIS_PORT');
        return (int) $port ?: self::fail('run the tests through tasks.sh, which starts Redis');
    }
}
