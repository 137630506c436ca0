<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\{BloomFilter, Codec, Funnel, KeyType, RedisFilter};
use Bloomwire\Exception\{InvalidArgumentException, MissingException, UnsupportedException};
use TypeError;

final class RedisForeignTest extends RedisTestCase
{
    /** @dataProvider clients */
    public function testRedissonLivesAndIsLost(string $kind): void
    {
        [$client, $name, $lone] = [self::connect($kind), self::freshName(), "a\0\u{D800}"];
        $settings = [5000, 1e-6, Codec::Marshalling, KeyType::String];
        $local = BloomFilter::redisson(...$settings);
        $shared = RedisFilter::createRedisson($client, $name, ...$settings, ttl: 60);
        self::assertSame($local->add($lone), $shared->add($lone));
        $keys = ['', '中文', 42, '42', $lone, "\u{DC00}", ...self::keys(1500)];
        self::assertSame($local->addMany($keys), $shared->addMany(self::stream($keys)));
        $local->update(range(1, 20));
        $shared->update(range(1, 20));

        // The client's prefix is part of the name that Java sees.
        $bare = self::connect(str_replace(' tuned', '', $kind));
        $seen = str_contains($kind, 'tuned') ? "app:$name" : $name;
        self::assertSame((string) $local->params()->bits, $bare->hget('{' . $seen . '}:config', 'size'));
        self::assertSame($local->bitmap(), $bare->get($seen));
        foreach (
            [
                ['codec' => 'marshalling', 'keyType' => 'string'],
                ['knownMember' => $lone],
                ['knownMember' => ''],
                ['knownMembers' => self::stream([42, '中文'])],
            ] as $hints
        ) {
            $opened = RedisFilter::openRedisson($client, $name, ...$hints);
            self::assertSame($local->toBytes(), $opened->snapshot()->toBytes());
        }
        self::assertSame([true, false], $opened->containsMany([$lone, "a\0\u{FFFD}"]));
        self::assertSame($local->stats()->estimatedCount, $opened->stats()->estimatedCount);
        self::assertGreaterThan(0, $opened->ttl());

        $client->del($name);
        $open = fn (bool $allow) => RedisFilter::openRedisson($client, $name, 'fst', 'int', allowEmpty: $allow);
        $create = fn (bool $allow) => RedisFilter::createRedisson($client, $name, ...$settings, allowEmpty: $allow);
        self::assertThrows(MissingException::class, '', fn () => $opened->contains($lone));
        foreach ([$open, $create] as $call) {
            self::assertThrows(MissingException::class, '', fn () => $call(false));
            self::assertFalse($call(true)->contains(42));
        }
    }

    /** @dataProvider clients */
    public function testARedissonFilterIsPublishedAndMerged(string $kind): void
    {
        [$client, $name] = [self::connect($kind), "\xFF\0" . self::freshName()];
        $local = BloomFilter::redisson(1000, 1e-6, 'kryo5', 'long');
        $local->add(1);
        $shared = RedisFilter::publish($client, $name, $local);
        $local->add(2);
        $shared->merge($local);
        $shared->expire(60);
        $opened = RedisFilter::openRedisson($client, $name, knownMember: 2);
        self::assertSame([true, true, false], $opened->containsMany([1, '2', 3]));
        self::assertThrows(UnsupportedException::class, '', fn () => $opened->rebuild(fn () => [1]));
        $shared->delete();
        self::assertThrows(MissingException::class, '', fn () => $opened->add(1));
    }

    /** @dataProvider clients */
    public function testTheSpringRecipeUnderABinaryName(string $kind): void
    {
        [$client, $name] = [self::connect($kind), "\xAC\xED\0\5t\0\x10" . self::freshName()];
        $open = fn (...$hints) => RedisFilter::openSpringRecipe($client, $name, 1000, 0.001, ...$hints);
        self::assertThrows(MissingException::class, '', fn () => $open(Funnel::Utf8Twice));
        $local = BloomFilter::springRecipe(1000, 0.001, Funnel::Utf8Twice);
        foreach ($local->positions('hello') as $offset) {
            $client->setbit($name, $offset, str_starts_with($kind, 'predis') ? 1 : true);
        }
        $shared = $open(knownMember: 'hello');
        $shared->update(self::keys(100));
        $local->update(['hello', ...self::keys(100)]);
        self::assertSame($local->toBytes(), $shared->snapshot()->toBytes());
        $client->del($name);
        self::assertThrows(MissingException::class, '', fn () => $shared->contains('hello'));
        self::assertTrue($open('utf8', allowEmpty: true)->add('hello'));
    }

    public function testRefusalsChangeNothing(): void
    {
        [$client, $name] = [self::connect('phpredis'), self::freshName()];
        $shared = RedisFilter::createRedisson($client, $name, 1000, 1e-6, 'kryo5', 'long');
        $shared->add(7);
        $before = $client->get($name);
        // More keys than are sent in one piece.
        $batch = [...range(1, 1_050_000), 'abc'];
        $calls = ['add' => 'abc', 'contains' => 'abc', 'containsMany' => [1, 'abc'], 'addMany' => $batch];
        foreach ($calls + ['update' => self::stream($batch)] as $method => $argument) {
            self::assertThrows(InvalidArgumentException::class, 'longs', fn () => $shared->$method($argument));
        }
        $inOnePiece = array_slice($batch, -3000);
        self::assertThrows(InvalidArgumentException::class, 'longs', fn () => $shared->update($inOnePiece));
        $open = fn (...$hints) => fn () => RedisFilter::openRedisson($client, $name, ...$hints);
        self::assertThrows(InvalidArgumentException::class, 'codec', $open());
        self::assertThrows(InvalidArgumentException::class, 'one of', $open('kryo', 'long'));
        self::assertThrows(InvalidArgumentException::class, 'member', $open(knownMembers: [7, 8]));
        self::assertThrows(InvalidArgumentException::class, 'member', $open('fst', 'long', 7));
        self::assertThrows(TypeError::class, 'float', $open(knownMember: 7.0));
        self::assertSame($before, $client->get($name));
    }
}
