<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\Exception\{BloomwireException, DeniedException, ForeignException, FullException, MissingException};
use Bloomwire\Exception\{InvalidArgumentException, RedisFailedException, ReplacedException, ReplicaException};
use Bloomwire\{Guard, RedisFilter};

final class RedisFaultsTest extends RedisTestCase
{
    private static function filter(object $client): RedisFilter
    {
        return RedisFilter::create($client, self::freshName(), 1000, shards: 3, source: fn () => ['member']);
    }

    /** Once phpredis has failed to reconnect it never tries again, and `connect` forgets its options. */
    private static function reconnect(\Redis $client, int $port, string $kind): void
    {
        $client->connect('127.0.0.1', $port);
        $client->setOption(\Redis::OPT_PREFIX, str_contains($kind, 'tuned') ? 'app:' : '');
    }

    /** Adds one key, and then a batch that takes several requests. */
    private static function assertAddsFail(string $class, RedisFilter $shared): void
    {
        foreach ([['new'], self::keys(50)] as $keys) {
            try {
                $shared->addMany($keys);
                self::fail("no $class");
            } catch (BloomwireException $error) {
                self::assertInstanceOf($class, $error, $error->getMessage());
                self::assertStringContainsString($error->getPrevious()->getMessage(), $error->getMessage());
            }
        }
    }

    /** @dataProvider clients */
    public function testALostFilterIsNeverAbsent(string $kind): void
    {
        [$client, $name] = [self::connect($kind), self::freshName()];
        $shared = RedisFilter::create($client, $name, 99);
        $client->del($name);
        self::assertThrows(MissingException::class, $name, fn () => $shared->contains('a'));
        RedisFilter::create($client, $name, 99);
        self::assertThrows(ReplacedException::class, $name, fn () => $shared->contains('a'));
        $client->del($name);
        $client->lpush($name, 'theirs');
        self::assertThrows(ForeignException::class, $name, fn () => $shared->contains('a'));
        self::assertThrows(ForeignException::class, $name, fn () => RedisFilter::create($client, $name, 99));
        self::assertSame('theirs', $client->lpop($name));
    }

    /** @dataProvider clients */
    public function testARefusalIsTypedAndLeavesTheClientWorking(string $kind): void
    {
        $shared = self::filter(self::connect($kind));
        $faults = [
            [FullException::class, 'CONFIG SET maxmemory 1', 'CONFIG SET maxmemory 0'],
            [DeniedException::class, 'ACL SETUSER default -@scripting', 'ACL SETUSER default +@all'],
            [DeniedException::class, 'ACL SETUSER default -@string', 'ACL SETUSER default +@all'],
        ];
        foreach ($faults as [$class, $cause, $cure]) {
            self::everywhere($kind, ...explode(' ', $cause));
            try {
                self::assertAddsFail($class, $shared);
            } finally {
                self::everywhere($kind, ...explode(' ', $cure));
            }
            self::assertSame([true, false], $shared->containsMany(['member', 'new']));
        }
    }

    /** @dataProvider clients */
    public function testALateReplyAnswersNoOtherKey(string $kind): void
    {
        $client = self::connect($kind, timeout: 0.25);
        $kind === 'phpredis' && $client->select(3);
        $shared = self::filter($client);
        $shared->contains('member');
        self::everywhere($kind, 'CLIENT', 'PAUSE', '20000', 'WRITE');
        try {
            self::assertThrows(RedisFailedException::class, 'failed', fn () => $shared->contains('stranger'));
        } finally {
            self::everywhere($kind, 'CLIENT', 'UNPAUSE');
        }
        self::assertTrue($shared->contains('member'));
    }

    /** @dataProvider standaloneClients */
    public function testAReplicaAndThenAClosedConnection(string $kind): void
    {
        $name = self::filter(self::connect($kind))->name();
        self::everywhere($kind, 'CONFIG', 'SET', 'repl-diskless-sync-delay', '0');
        $replica = new Server('--replicaof', '127.0.0.1', getenv('REDIS_PORT'));
        $replica->await('with success');
        $shared = RedisFilter::open(self::connect($kind, port: $replica->port), $name);
        self::assertTrue($shared->contains('member'));
        self::assertAddsFail(ReplicaException::class, $shared);
        $replica->kill();
        self::assertAddsFail(RedisFailedException::class, $shared);
        self::assertThrows(RedisFailedException::class, 'failed', fn () => $shared->contains('member'));
    }

    /** @dataProvider standaloneClients */
    public function testARestart(string $kind): void
    {
        $server = new Server();
        $shared = self::filter($client = self::connect($kind, port: $server->port));
        $client->save();
        $restart = function () use ($server, $shared, $client, $kind) {
            $server->kill();
            self::assertThrows(RedisFailedException::class, 'failed', fn () => $shared->contains('member'));
            $server->start();
            $client instanceof \Redis && self::reconnect($client, $server->port, $kind);
        };
        $restart();
        self::assertSame([true, true], [$shared->contains('member'), $shared->add('unsaved')]);
        $restart();
        self::assertThrows(ReplacedException::class, $shared->name(), fn () => $shared->contains('unsaved'));
        unlink("{$server->folder->path}/dump.rdb");
        $restart();
        self::assertThrows(MissingException::class, $shared->name(), fn () => $shared->contains('member'));
    }

    /**
     * @testWith ["phpredis"]
     *           ["predis"]
     */
    public function testTheConnectionDropsMidBatch(string $kind): void
    {
        $keys = self::keys(20_000);
        $name = RedisFilter::create(self::connect($kind), self::freshName(), 3_000_000, source: fn () => $keys)->name();
        foreach (['containsMany', 'addMany'] as $method) {
            $streams = [1 => ['pipe', 'w']];
            $relay = proc_open([PHP_BINARY, __DIR__ . '/scripts/relay.php', getenv('REDIS_PORT')], $streams, $pipes);
            try {
                $shared = RedisFilter::open(self::connect($kind, 0.5, (int) fgets($pipes[1])), $name);
                self::assertThrows(RedisFailedException::class, 'failed', fn () => $shared->$method($keys));
                self::assertSame([true, false], $shared->containsMany(['key-1', 'stranger']));
                self::assertNotContains(false, $shared->containsMany($keys));
            } finally {
                proc_terminate($relay);
                proc_close($relay);
            }
        }
    }

    public function testPhpRedisReturnsToItsDatabaseAfterAnOutage(): void
    {
        $server = new Server();
        $client = self::connect('phpredis', port: $server->port);
        $client->select(3);
        [$guard, $other] = [new Guard($client), new Guard($client)];
        self::assertTrue($guard->first('key', 100));
        $client->setOption(\Redis::OPT_READ_TIMEOUT, 0.1);
        $server->signal(SIGSTOP);
        self::assertThrows(RedisFailedException::class, 'failed', fn () => $guard->first('another'));
        $server->signal(SIGCONT);
        $client->setOption(\Redis::OPT_READ_TIMEOUT, 20);
        self::assertFalse($other->first('key'));
    }

    public function testAClientThatQueuesCommandsIsRefused(): void
    {
        $states = array_map(fn ($kind) => [$kind, 'multi'], ['phpredis', 'phpredis cluster', 'predis']);
        foreach ([...$states, ['phpredis', 'pipeline']] as [$kind, $state]) {
            $shared = self::filter($client = self::connect($kind));
            $client->$state();
            self::assertThrows(InvalidArgumentException::class, 'MULTI', fn () => $shared->contains('member'));
            $client->discard();
            self::assertTrue($shared->contains('member'));
        }
    }
}
