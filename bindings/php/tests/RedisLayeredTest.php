<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\{Params, RedisFilter};
use Bloomwire\Exception\{ForeignException, IncompatibleException, MissingException, UnsupportedException};

/** Growing filters and windows in Redis. */
final class RedisLayeredTest extends RedisTestCase
{
    /** @dataProvider clients */
    public function testAnOlderHandleSeesEveryKey(string $kind): void
    {
        foreach (self::bothKinds($kind) as $shared) {
            $older = RedisFilter::open(self::connect($kind), $shared->name());
            self::assertSame([true, false], [$shared->add('one'), $shared->add('one')]);
            self::assertSame([true, false, true], $shared->addMany(['a', 'a', "\0"]));
            $shared->update(self::stream(self::keys(2000)));
            self::assertSame([...array_fill(0, 2000, true), false], $older->containsMany(self::keys(2001)));
            self::assertSame(5, $older->params()->layers);
            self::assertEqualsWithDelta(2003, $older->stats()->estimatedCount, 40);
            self::assertEqualsWithDelta(900, $older->ttl(), 100);

            $snapshot = $older->snapshot();
            self::assertEquals($older->params(), $snapshot->params());
            self::assertNotContains(false, $snapshot->containsMany(self::keys(2000)));
            $published = RedisFilter::publish(self::connect($kind), self::freshName(), $snapshot);
            self::assertSame([true, false], $published->containsMany(['one', 'other']));
            self::assertThrows(UnsupportedException::class, '', fn () => $shared->merge($snapshot));
            self::assertThrows(UnsupportedException::class, '', fn () => $shared->rebuild(fn () => []));
        }
    }

    /** @dataProvider clients */
    public function testALostLayerIsAnError(string $kind): void
    {
        foreach (self::bothKinds($kind) as $shared) {
            $shared->update(self::keys(200));
            $find = fn ($pattern) => array_merge(...self::everywhere($kind, 'KEYS', "*{$shared->name()}$pattern"));
            [$layer] = $find('*:layer:1:*');
            $unprefixed = self::connect(str_replace(' tuned', '', $kind));
            self::assertSame(1, $unprefixed->del($layer));
            self::assertThrows(MissingException::class, '', fn () => $shared->contains('key-1'));
            self::assertThrows(MissingException::class, '', fn () => $shared->add('other'));
            self::assertThrows(MissingException::class, '', $shared->snapshot(...));
            $shared->delete();
            self::assertSame([], $find('*'));
        }
    }

    public function testANameKeepsItsKindAndSettings(): void
    {
        $client = self::connect('phpredis');
        [$growing, $window] = self::bothKinds('phpredis');
        $again = RedisFilter::createGrowing($client, $growing->name());
        self::assertEquals(Params::growing(1e-9, 10, 3), $again->params());
        self::assertEquals(Params::window(3000, 1e-9, 3600, 3), $window->params());
        $name = $window->name();
        self::assertThrows(IncompatibleException::class, '', fn () => RedisFilter::createGrowing($client, $name));
        self::assertThrows(IncompatibleException::class, '', fn () => RedisFilter::createWindow($client, $name, 9));
        self::assertThrows(ForeignException::class, '', fn () => RedisFilter::create($client, $name, 9));
    }

    /** @dataProvider clients */
    public function testASourceFillsAGrowingFilter(string $kind): void
    {
        $source = fn () => self::stream(self::keys(500));
        $shared = RedisFilter::createGrowing(self::connect($kind), self::freshName(), 1e-9, 10, source: $source);
        self::assertSame([...array_fill(0, 500, true), false], $shared->containsMany(self::keys(501)));
    }

    public function testAWindowForgets(): void
    {
        $shared = RedisFilter::createWindow(self::connect('phpredis'), self::freshName(), 9, seconds: 0.1);
        self::assertTrue($shared->add('a'));
        usleep(140_000);
        self::assertSame([false, true], [$shared->contains('a'), $shared->add('a')]);
    }

    private static function bothKinds(string $kind): array
    {
        return [
            RedisFilter::createGrowing(self::connect($kind), self::freshName(), 1e-9, 10, ttl: 1000, seed: 3),
            RedisFilter::createWindow(self::connect($kind), self::freshName(), 3000, 1e-9, 3600, ttl: 1000, seed: 3),
        ];
    }
}
