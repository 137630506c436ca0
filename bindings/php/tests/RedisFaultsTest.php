<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\Exception\{BloomwireException, DeniedException, ForeignException, FullException, MissingException};
use Bloomwire\Exception\{InvalidArgumentException, RedisFailedException, ReplacedException, ReplicaException};
use Bloomwire\RedisFilter;

final class RedisFaultsTest extends RedisTestCase
{
    private static function filter(object $client): RedisFilter
    {
        return RedisFilter::create($client, self::freshName(), 1000, shards: 3, source: fn () => ['member']);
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
        $port = (int) substr(strrchr(stream_socket_get_name(stream_socket_server('tcp://127.0.0.1:0'), false), ':'), 1);
        self::everywhere($kind, 'CONFIG', 'SET', 'repl-diskless-sync-delay', '0');
        $folder = new Folder();
        $command = ['redis-server', '--bind', '127.0.0.1', '--port', "$port", '--save', '', '--logfile', 'log'];
        array_push($command, '--replicaof', '127.0.0.1', getenv('REDIS_PORT'));
        $replica = proc_open($command, [], $pipes, $folder->path);
        try {
            $log = fn () => (string) @file_get_contents("$folder->path/log");
            for ($tries = 0; !str_contains($log(), 'with success'); $tries++) {
                $tries < 2000 ? usleep(10_000) : self::fail('the replica did not synchronize');
            }
            $shared = RedisFilter::open(self::connect($kind, port: $port), $name);
            self::assertTrue($shared->contains('member'));
            self::assertAddsFail(ReplicaException::class, $shared);
        } finally {
            proc_terminate($replica);
            proc_close($replica);
        }
        self::assertAddsFail(RedisFailedException::class, $shared);
        self::assertThrows(RedisFailedException::class, 'failed', fn () => $shared->contains('member'));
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
