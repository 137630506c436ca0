<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\RedisFilter;
use Closure;
use DomainException;
use Predis;
use Redis;

/** PHP can run the user's code in the middle of a call, where shared buffers and sockets are in use. */
final class InterruptionTest extends RedisTestCase
{
    private const JIT = ['-dopcache.enable_cli=1', '-dopcache.jit=tracing', '-dopcache.jit_buffer_size=8M'];

    public static function cases(): iterable
    {
        foreach (['memory', 'phpredis', 'predis'] as $place) {
            yield "$place signal" => [$place, 'signal', []];
        }
        foreach (['destructor', 'tick', 'fiber'] as $cause) {
            yield "memory $cause" => ['memory', $cause, []];
        }
        yield 'memory signal with JIT' => ['memory', 'signal', self::JIT];
    }

    /** @dataProvider cases */
    public function testNoAnswerIsWrong(string $place, string $cause, array $settings): void
    {
        $command = [...self::PHP, ...$settings, __DIR__ . '/scripts/interrupted.php', $place, $cause];
        self::assertSame('0', (new Folder())->run($command));
    }

    /** As a signal handler's would. A real one that throws can crash PHP 8.2, with or without Bloomwire. */
    public function testAnExceptionBeforeTheReplyLeavesPredisInStep(): void
    {
        $address = new Predis\Connection\Parameters(['host' => '127.0.0.1', 'port' => getenv('REDIS_PORT')]);
        $connection = new class ($address) extends Predis\Connection\StreamConnection {
            public bool $throws = false;

            public function read()
            {
                return $this->throws ? throw new DomainException('time is up') : parent::read();
            }
        };
        $shared = RedisFilter::create(new Predis\Client($connection), self::freshName(), 99, source: fn () => ['a']);
        self::assertRecovers($shared, $connection, fn () => $shared->contains('stranger'));
    }

    public function testAnExceptionInAPipelineLeavesPhpRedisWorking(): void
    {
        $client = new class extends Redis {
            public bool $throws = false;

            #[\ReturnTypeWillChange]
            public function exec()
            {
                return $this->throws ? throw new DomainException('time is up') : parent::exec();
            }
        };
        $client->connect('127.0.0.1', (int) getenv('REDIS_PORT'));
        $shared = RedisFilter::create($client, self::freshName(), 99, shards: 3, source: fn () => ['a']);
        self::assertRecovers($shared, $client, fn () => $shared->containsMany(self::keys(20)));
    }

    private static function assertRecovers(RedisFilter $shared, object $thrower, Closure $call): void
    {
        self::assertTrue($shared->contains('a'));
        $thrower->throws = true;
        self::assertThrows(DomainException::class, 'time is up', $call);
        $thrower->throws = false;
        self::assertTrue($shared->contains('a'));
    }
}
