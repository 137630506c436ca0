<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\{BloomFilter, RedisFilter};
use Bloomwire\Exception\{BusyException, IncompatibleException, InvalidArgumentException, MissingException};
use Bloomwire\Exception\UnsupportedException;
use LogicException;
use TypeError;

final class RedisFilterTest extends RedisTestCase
{
    /** @dataProvider clients */
    public function testItAgreesWithMemory(string $kind): void
    {
        foreach ([1 => '', 20 => '{a}', 3 => "a{}\xff"] as $shards => $start) {
            [$name, $seed] = [$start . self::freshName(), '18446744073709551615'];
            $local = new BloomFilter(50_000, 0.001, $seed, $shards);
            $shared = RedisFilter::create(self::connect($kind), $name, 50_000, shards: $shards, seed: $seed);
            foreach (['', "\0\xff", 42, '42', PHP_INT_MIN, 'é'] as $key) {
                self::assertSame($local->contains($key), $shared->contains($key));
                self::assertSame($local->add($key), $shared->add($key));
            }
            self::everywhere($kind, 'SCRIPT', 'FLUSH');
            foreach ([[], ['a', 'b', 'a'], ['x' => "a\0b", 'y' => 7], range(1, 100), self::keys(3000)] as $keys) {
                self::assertSame($local->addMany($keys), $shared->addMany(self::stream($keys)));
            }
            $local->update(self::keys(30_000));
            $shared->update(self::keys(30_000));
            foreach ([[], ['a', 'c'], self::keys(40_000)] as $keys) {
                self::assertSame($local->containsMany($keys), $shared->containsMany($keys));
            }
            $opened = RedisFilter::open(self::connect($kind), $name);
            self::assertSame($local->toBytes(), $opened->snapshot()->toBytes());
            self::assertEquals([$name, $local->params()], [$opened->name(), $opened->params()]);
            [$expected, $stats] = [$local->stats(), $opened->stats()];
            self::assertSame($expected->fillRatio, $stats->fillRatio);
            self::assertSame($expected->estimatedCount, $stats->estimatedCount);
            // Redis counts bits, and does not see how they spread over the blocks.
            self::assertEqualsWithDelta(1, $stats->currentErrorRate / $expected->currentErrorRate, 0.25);
        }
    }

    /** @dataProvider clients */
    public function testPublishMergeExpireAndDelete(string $kind): void
    {
        [$client, $name, $local] = [self::connect($kind), self::freshName(), new BloomFilter(1_500_000)];
        $local->add('published');
        $shared = RedisFilter::publish($client, $name, $local, ttl: 100);
        foreach ($shared->positions('published') as $offset) {
            self::assertSame(1, $client->getbit($name, $offset));
        }
        $shared->add('added');
        $local->add('merged');
        $shared->merge($local);
        self::assertSame([true, true, true, false], $shared->containsMany(['published', 'added', 'merged', 'other']));
        self::assertThrows(IncompatibleException::class, '', fn () => $shared->merge(new BloomFilter(9)));
        self::assertEquals($local->params(), RedisFilter::create($client, $name, 9)->params());
        self::assertEqualsWithDelta(90, $shared->ttl(), 10);
        $shared->expire(1000.5);
        self::assertEqualsWithDelta(991, $shared->ttl(), 10);
        $shared->expire(null);
        self::assertNull($shared->ttl());
        $shared->delete();
        self::assertSame(0, $client->exists($name));
    }

    /** @dataProvider clients */
    public function testARebuildKeepsWhatOthersAdd(string $kind): void
    {
        $shared = RedisFilter::create(self::connect($kind), self::freshName(), 9, shards: 3, source: fn () => ['old']);
        $other = RedisFilter::open(self::connect($kind), $shared->name());
        $shared->rebuild(function () use ($other) {
            yield from self::keys(10_000);
            self::assertSame([true, true], [$other->contains('old'), $other->add('meanwhile')]);
            self::assertThrows(BusyException::class, 'rebuilt', fn () => $other->rebuild(fn () => []));
            yield 'last';
        }, capacity: 20_000, errorRate: 0.0001);
        self::assertNotContains(false, $other->containsMany([...self::keys(10_000), 'meanwhile', 'last']));
        self::assertFalse($other->contains('old'));
        self::assertSame([20_000, 0.0001], [$other->params()->capacity, $other->params()->errorRate]);
    }

    /** @dataProvider clients */
    public function testAFailingSourceChangesNothing(string $kind): void
    {
        [$client, $name] = [self::connect($kind), self::freshName()];
        $sources = [
            [LogicException::class, 'at once', fn () => throw new LogicException('at once')],
            [TypeError::class, 'float', fn () => [...self::keys(9000), 1.5]],
            [TypeError::class, 'string given', fn () => 'one key'],
            [LogicException::class, 'later', function () {
                yield from self::keys(9000);
                throw new LogicException('later');
            }],
        ];
        foreach ($sources as [$class, $words, $source]) {
            self::assertThrows($class, $words, fn () => RedisFilter::create($client, $name, 99, source: $source));
            self::assertThrows(MissingException::class, $name, fn () => RedisFilter::open($client, $name));
            $shared = RedisFilter::create($client, $name, 99, source: fn () => ['kept']);
            RedisFilter::create($client, $name, 99, source: $source);
            self::assertThrows($class, $words, fn () => $shared->rebuild($source));
            self::assertSame([true, false], $shared->containsMany(['kept', 'key-1']));
            $shared->delete();
            self::assertSame([], array_merge(...self::everywhere($kind, 'KEYS', "*$name*")));
        }
    }

    /** @dataProvider clients */
    public function testOneOfSeveralRacersFillsIt(string $kind): void
    {
        [$name, $folder, $racers] = [self::freshName(), new Folder(), []];
        $source = function () use ($folder) {
            file_put_contents("$folder->path/log", 'F', FILE_APPEND);
            usleep(50_000);
            return self::keys(1000);
        };
        while (count($racers) < 3) {
            if (($racers[] = pcntl_fork()) === 0) {
                try {
                    $shared = RedisFilter::create(self::connect($kind), $name, 1000, shards: 2, source: $source);
                    $whole = !in_array(false, $shared->containsMany(self::keys(1000)));
                    file_put_contents("$folder->path/log", $whole ? 'y' : 'n', FILE_APPEND);
                } finally {
                    // Leaves without running the parent's destructors.
                    pcntl_exec(PHP_BINARY, ['-n', '-r', ';']);
                }
            }
        }
        array_map(fn ($racer) => pcntl_waitpid($racer, $status), $racers);
        self::assertStringEqualsFile("$folder->path/log", 'Fyyy');
    }

    public function testABatchOfSeveralOperationsKeepsItsOrder(): void
    {
        $shared = RedisFilter::create(self::connect('phpredis'), self::freshName(), 1_100_000);
        $local = new BloomFilter(1_100_000);
        $even = range(0, 2_200_000, 2);
        $shared->update($even);
        $local->update($even);
        $probes = range(0, 1_100_000);
        self::assertTrue($local->containsMany($probes) === $shared->containsMany($probes));
        self::assertTrue($local->equals($shared->snapshot()));
    }

    public function testBadInputSendsNothing(): void
    {
        [$client, $name] = [self::connect('phpredis'), self::freshName()];
        $shared = RedisFilter::create($client, $name, 99);
        foreach ([null, true, 1.0, []] as $key) {
            self::assertThrows(TypeError::class, 'a key must', fn () => $shared->add($key));
            self::assertThrows(TypeError::class, 'a key must', fn () => $shared->contains($key));
            foreach (['update', 'addMany', 'containsMany'] as $call) {
                $keys = self::stream([...self::keys(2000), $key]);
                self::assertThrows(TypeError::class, 'a key must', fn () => $shared->$call($keys));
            }
        }
        foreach ([0, -1, NAN, INF, 1e-9] as $time) {
            $calls = [
                fn () => $shared->expire($time),
                fn () => $shared->rebuild(fn () => ['a'], lease: $time),
                fn () => RedisFilter::create($client, $name, 99, ttl: $time),
                fn () => RedisFilter::publish($client, $name, new BloomFilter(9), $time),
            ];
            array_map(fn ($call) => self::assertThrows(InvalidArgumentException::class, 'must be', $call), $calls);
        }
        foreach (['capacity', 'errorRate'] as $setting) {
            $rebuild = fn () => $shared->rebuild(fn () => ['a'], ...[$setting => 0]);
            self::assertThrows(InvalidArgumentException::class, 'not 0', $rebuild);
        }
        self::assertSame([0.0, null], [$shared->stats()->fillRatio, $shared->ttl()]);
        self::assertThrows(UnsupportedException::class, 'serialized', fn () => serialize($shared));
        foreach ([new \stdClass(), self::connect('predis')->pipeline()] as $stranger) {
            self::assertThrows(TypeError::class, 'RedisCluster', fn () => RedisFilter::open($stranger, $name));
        }
    }

    public function testMemoryNeedsNoClient(): void
    {
        $code = 'require $argv[1]; echo (int) class_exists("Redis"), (new Bloomwire\BloomFilter(9))->add(1);';
        $php = [PHP_BINARY, '-n', '-d', 'extension=ffi', '-r', $code, __DIR__ . '/../vendor/autoload.php'];
        self::assertSame('01', (new Folder())->run($php));
    }
}
