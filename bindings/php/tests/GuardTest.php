<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\{Claim, ClaimStatus, Guard};
use Bloomwire\Exception\{ClaimLostException, InvalidArgumentException, RedisFailedException, UnsupportedException};
use Fiber;
use Redis;
use TypeError;

final class GuardTest extends RedisTestCase
{
    private static function guard(string $kind = 'phpredis'): Guard
    {
        return new Guard(self::connect($kind), self::freshName());
    }

    private static function assertClaim(string $status, Claim $claim, ?string $result = null): void
    {
        $flags = ['acquired' => $claim->acquired, 'in_progress' => $claim->inProgress];
        $flags += ['done' => $claim->done, 'conflict' => $claim->conflict];
        self::assertSame([ClaimStatus::from($status), [$status]], [$claim->status, array_keys($flags, true, true)]);
        self::assertSame($result, $claim->result);
    }

    private static function assertLost(Claim $claim): void
    {
        foreach ([$claim->extend(...), fn () => $claim->complete('late'), $claim->release(...)] as $call) {
            self::assertThrows(ClaimLostException::class, 'claim', $call);
        }
    }

    /** @dataProvider clients */
    public function testOnlyTheFirstCallOnAKeyIsFirst(string $kind): void
    {
        $guard = self::guard($kind);
        self::everywhere($kind, 'SCRIPT', 'FLUSH');
        self::assertSame([true, true, false], array_map($guard->first(...), ['a', 'b', 'a']));
        self::assertTrue(self::guard($kind)->first('a'));
        self::assertTrue($guard->first('brief', 0.001));
        usleep(5000);
        self::assertTrue($guard->first('brief'));
    }

    /** @dataProvider clients */
    public function testAClaimPassesThroughItsStates(string $kind): void
    {
        $guard = self::guard($kind);
        foreach (['', "\0", implode(array_map(chr(...), range(255, 0)))] as $key => $result) {
            $guard->claim($key, 'another')->release();
            self::assertClaim('acquired', $owner = $guard->claim($key, ['body', 1]));
            self::assertClaim('in_progress', $waiting = $guard->claim($key, ['body', '1']));
            self::assertLost($waiting);
            self::assertClaim('conflict', $guard->claim($key, 'body1'));
            $owner->extend();
            $owner->complete($result);
            self::assertLost($owner);
            self::assertClaim('done', $guard->claim($key, ['body', 1]), $result);
            self::assertClaim('conflict', $guard->claim($key));
        }
    }

    /** @dataProvider clients */
    public function testALateOwnerChangesNothing(string $kind): void
    {
        $guard = self::guard($kind);
        $late = $guard->claim('key', lease: 0.001);
        usleep(5000);
        $next = $guard->claim('key');
        self::assertLost($late);
        $next->complete('next');
        self::assertClaim('done', $guard->claim('key'), 'next');
    }

    /** @dataProvider clients */
    public function testRedisHoldsPrefixedDigestsWithTheirTtls(string $kind): void
    {
        [$client, $namespace, $key] = [self::connect($kind), self::freshName(), self::freshName()];
        $digest = hash('sha256', pack('P', 16) . $key);
        (new Guard($client))->first($key);
        self::assertEqualsWithDelta(10, $client->ttl("bloomwire:first:$digest"), 4);
        $claim = (new Guard($client, $namespace))->claim($key);
        $calls = [30 => time(...), 500 => fn () => $claim->extend(500), 86400 => $claim->complete(...)];
        foreach ($calls as $ttl => $call) {
            $call();
            self::assertEqualsWithDelta($ttl, $client->ttl("$namespace:claim:$digest"), 4);
        }
    }

    /** @dataProvider clients */
    public function testARedisThatDoesNotAnswerIsAnError(string $kind): void
    {
        $guard = new Guard(self::connect($kind, timeout: 0.25), self::freshName());
        // Predis drops a node that fails, so it must know the cluster's others.
        array_map($guard->first(...), ['seen', ...self::keys(30)]);
        self::everywhere($kind, 'CLIENT', 'PAUSE', '20000', 'WRITE');
        try {
            self::assertThrows(RedisFailedException::class, 'failed', fn () => $guard->first('new'));
        } finally {
            self::everywhere($kind, 'CLIENT', 'UNPAUSE');
        }
        self::assertFalse($guard->first('seen'));
    }

    public function testWithNoConnectionEveryCallIsAnError(): void
    {
        $guard = new Guard(new Redis());
        self::assertThrows(RedisFailedException::class, 'failed', fn () => $guard->first('key'));
        self::assertThrows(RedisFailedException::class, 'failed', fn () => $guard->claim('key'));
    }

    public function testTheBoundariesOfPartsCount(): void
    {
        [$guard, $long] = [self::guard(), str_repeat('x', 5000)];
        $keys = [['ab', 'c'], ['a', 'bc'], 'abc', "ab\0c", ['abc', ''], "{$long}a", "{$long}b", range(1, 99), 42];
        self::assertNotContains(false, array_map($guard->first(...), $keys));
        self::assertNotContains(true, array_map($guard->first(...), [...$keys, ['abc'], '42', [42]]));
    }

    public function testBadInputIsRefusedAndLosesNoClaim(): void
    {
        $guard = self::guard();
        foreach ([$guard->first(...), $guard->claim(...)] as $call) {
            foreach ([null, 1.5, true, ['a', null], [['a']], ['user' => 1]] as $key) {
                self::assertThrows(TypeError::class, 'key must be', fn () => $call($key));
            }
            foreach (['', [], ['']] as $key) {
                self::assertThrows(InvalidArgumentException::class, 'empty', fn () => $call($key));
            }
        }
        self::assertThrows(TypeError::class, 'null', fn () => $guard->claim('key', [null]));
        $claim = $guard->claim('key');
        foreach ([0, -1, NAN, INF] as $time) {
            self::assertThrows(InvalidArgumentException::class, 'TTL', fn () => $guard->first('key', $time));
            self::assertThrows(InvalidArgumentException::class, 'TTL', fn () => $claim->extend($time));
        }
        $tooLong = fn () => $claim->complete(str_repeat('x', (16 << 20) + 1));
        self::assertThrows(InvalidArgumentException::class, '16 MiB', $tooLong);
        $claim->release();
    }

    public function testDumpsShowNoKeyTicketOrClient(): void
    {
        $guard = self::guard();
        $dump = print_r([$guard, $claim = $guard->claim('secret')], true) . var_export($claim, true);
        self::assertDoesNotMatchRegularExpression('/secret|bytes|Redis/', $dump);
        self::assertThrows(UnsupportedException::class, 'serialized', fn () => serialize($guard));
    }

    public function testFibersThatWaitInTheClientKeepTheirOwnAnswers(): void
    {
        $redis = new class extends Redis {
            public function getMode(): int
            {
                Fiber::suspend();
                return parent::getMode();
            }
        };
        $redis->connect('127.0.0.1', (int) getenv('REDIS_PORT'));
        $guard = new Guard($redis, $namespace = self::freshName());
        (new Guard(self::connect('phpredis'), $namespace))->first('seen');
        $fibers = array_map(fn ($key) => new Fiber(fn () => $guard->first($key)), ['a', 'seen', 'b', 'a']);
        array_map(fn ($fiber) => $fiber->start(), $fibers);
        array_map(fn ($fiber) => $fiber->resume(), $fibers);
        self::assertSame([true, false, true, false], array_map(fn ($fiber) => $fiber->getReturn(), $fibers));
    }

    public function testOneOfTheRacingProcessesWinsEachKey(): void
    {
        $script = <<<'PHP'
            require $argv[1];
            $redis = new Redis();
            $redis->connect('127.0.0.1', (int) getenv('REDIS_PORT'));
            $guard = new Bloomwire\Guard($redis, $argv[2]);
            echo "ready\n";
            fgets(STDIN);
            foreach (range(1, 200) as $key) {
                echo $guard->first($key, 60) ? "first-$key " : '', $guard->claim($key)->acquired ? "claim-$key " : '';
            }
            PHP;
        $command = [PHP_BINARY, '-r', $script, __DIR__ . '/../vendor/autoload.php', self::freshName()];
        foreach (range(0, 3) as $racer) {
            $processes[] = proc_open($command, [['pipe', 'r'], ['pipe', 'w']], $pipes[$racer]);
        }
        array_map(fgets(...), array_column($pipes, 1));
        array_map(fclose(...), array_column($pipes, 0));
        $wins = explode(' ', trim(implode(array_map(stream_get_contents(...), array_column($pipes, 1)))));
        self::assertSame([0, 0, 0, 0], array_map(proc_close(...), $processes));
        self::assertEqualsCanonicalizing([...self::keys(200, 'first'), ...self::keys(200, 'claim')], $wins);
    }
}
