<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\{BloomFilter, Params};
use Bloomwire\Exception\{FormatException, IncompatibleException, InvalidArgumentException};
use Bloomwire\Exception\{IoException, ReadOnlyException};

final class FilterTest extends TestCase
{
    private static function holding(string|int ...$keys): BloomFilter
    {
        $filter = new BloomFilter(100);
        $filter->update($keys);
        return $filter;
    }

    public function testTinyFiltersKeepALowRate(): void
    {
        $strangers = range(1000, 300_999);
        foreach ([1, 2, 10, 100] as $capacity) {
            $filter = new BloomFilter($capacity, 1e-7);
            $filter->update(range(1, $capacity));
            self::assertLessThanOrEqual(2, array_sum($filter->containsMany($strangers)));
        }
    }

    public function testSimilarKeysGetTheAskedRate(): void
    {
        foreach (['', str_repeat('https://example.com/', 4)] as $prefix) {
            $keys = fn ($from) => array_map(fn ($id) => $prefix . $id, range($from, $from + 99_999));
            $filter = new BloomFilter(100_000, 0.01);
            $filter->update($keys(0));
            self::assertSame(100_000, array_sum($filter->containsMany($keys(0))));
            self::assertEqualsWithDelta(1000, array_sum($filter->containsMany($keys(100_000))), 150);
            self::assertEqualsWithDelta(100_000, $filter->stats()->estimatedCount, 2000);
        }
    }

    public function testEmptyFilterAndRepeats(): void
    {
        $filter = new BloomFilter(100, 0.5);
        self::assertNotContains(true, $filter->containsMany(range(1, 1000)));
        self::assertSame([true, true, false], $filter->addMany(['a', 'b', 'a']));
    }

    public function testBadArguments(): void
    {
        $cases = [[0], [-1], [10 ** 18], [9, 0], [9, 1], [9, NAN], [9, -1], [9, 0.1, 0, 0], [9, 0.1, 0, 2 ** 32 + 1]];
        foreach ([-1, '-1', '', '1e3', ' 1', '1e30', '18446744073709551616', str_repeat('9', 30)] as $seed) {
            $cases[] = [9, 0.1, $seed];
        }
        foreach ($cases as $case) {
            self::assertThrows(InvalidArgumentException::class, '', fn () => new BloomFilter(...$case));
        }
        self::assertThrows(InvalidArgumentException::class, 'rounds', fn () => new Params(1, 2 ** 32 + 1, 1, 0, 1, .5));
    }

    public function testSeedsRoundTrip(): void
    {
        foreach ([0, PHP_INT_MAX, '9223372036854775808', '9223372036854775810', '18446744073709551615'] as $seed) {
            $params = BloomFilter::fromBytes((new BloomFilter(9, seed: $seed))->toBytes())->params();
            self::assertSame($seed, $params->seed);
            self::assertEquals($params, BloomFilter::withParams(unserialize(serialize($params)))->params());
        }
    }

    public function testCombiningAndCopying(): void
    {
        [$left, $right] = [self::holding(1, 2), self::holding(2, 3)];
        self::assertTrue($left->union($right)->equals(self::holding(1, 2, 3)));
        self::assertSame([false, true, false], $left->intersection($right)->containsMany([1, 2, 3]));
        $copy = clone $left;
        $left->clear();
        self::assertFalse($left->equals($copy));
        unset($left);
        self::assertTrue($copy->equals(self::holding(1, 2)));
        self::assertThrows(IncompatibleException::class, 'seed', fn () => $copy->union(new BloomFilter(100, seed: 1)));
        self::assertThrows(IncompatibleException::class, 'blocks', fn () => $copy->intersection(new BloomFilter(999)));
    }

    public function testBitmapsAreSetbitStrings(): void
    {
        $filter = self::holding('key');
        [$bitmap, $params] = [str_repeat("\0", $filter->params()->bits >> 3), $filter->params()];
        foreach ($filter->positions('key') as $offset) {
            $bitmap[$offset >> 3] = $bitmap[$offset >> 3] | chr(0x80 >> ($offset & 7));
        }
        self::assertSame($bitmap, $filter->bitmap());
        self::assertTrue(BloomFilter::fromBitmap(rtrim($bitmap, "\0"), $params, pad: true)->equals($filter));
        self::assertThrows(InvalidArgumentException::class, '', fn () => BloomFilter::fromBitmap('short', $params));

        $full = BloomFilter::fromBitmap(str_repeat("\xFF", strlen($bitmap)), $params)->stats();
        self::assertSame([1.0, 1.0, true], [$full->fillRatio, $full->currentErrorRate, $full->overCapacity]);
        self::assertGreaterThan(100, $full->estimatedCount);
    }

    public function testDamagedData(): void
    {
        $bytes = self::holding('key')->toBytes();
        $damaged = ['<html><body>502 Bad Gateway</body></html>', substr($bytes, -64)];
        for ($at = 0; $at < strlen($bytes); $at++) {
            array_push($damaged, substr($bytes, 0, $at), substr_replace($bytes, ~$bytes[$at], $at, 1));
        }
        foreach ($damaged as $data) {
            self::assertThrows(FormatException::class, '', fn () => BloomFilter::fromBytes($data));
        }
        self::assertThrows(FormatException::class, '', fn () => unserialize('O:21:"Bloomwire\BloomFilter":0:{}'));
    }

    public function testFiles(): void
    {
        $folder = new Folder();
        $path = "$folder->path/é.bloom";
        self::assertThrows(IoException::class, $path, fn () => BloomFilter::load($path));
        foreach ([self::holding()->save(...), BloomFilter::load(...), BloomFilter::mmap(...)] as $call) {
            self::assertThrows(InvalidArgumentException::class, 'NUL', fn () => $call("$path\0.txt"));
        }
        self::holding('old')->save($path);
        $mapped = BloomFilter::mmap($path);
        self::holding('new')->save($path);
        self::assertSame([true, false], $mapped->containsMany(['old', 'new']));
        $changes = [['add', 'a'], ['add', 1], ['update', range(1, 9)], ['addMany', range(1, 9)], ['clear']];
        foreach (['update', 'addMany'] as $method) {
            array_push($changes, [$method, []], [$method, self::stream([])]);
        }
        foreach ($changes as $change) {
            $method = array_shift($change);
            self::assertThrows(ReadOnlyException::class, '', fn () => $mapped->$method(...$change));
        }
        self::assertSame([[], []], [$mapped->containsMany([]), $mapped->containsMany(self::stream([]))]);
        self::assertTrue((clone $mapped)->add('new'));
        self::assertStringContainsString($path, file_get_contents('/proc/self/maps'));
        unset($mapped);
        self::assertStringNotContainsString($path, file_get_contents('/proc/self/maps'));
    }

    public function testAnotherProcessReadsWhatADestructorSavedAtExit(): void
    {
        $folder = new Folder();
        $serialized = $folder->run(self::PHP, <<<'PHP'
            <?php
            $filter = new Bloomwire\BloomFilter(100);
            $filter->add('key');
            echo serialize($filter);
            $owner = $alias = new class ($filter) {
                function __construct(private $filter) {}
                function __destruct() { $this->filter->save('saved'); }
            };
            PHP);
        self::assertTrue(unserialize($serialized)->equals(self::holding('key')));
        self::assertTrue(BloomFilter::load("$folder->path/saved")->equals(self::holding('key')));
    }

    public function testAForkedChildHasItsOwnCopy(): void
    {
        self::assertSame('[true,true][true,false]', (new Folder())->run(self::PHP, <<<'PHP'
            <?php
            $filter = new Bloomwire\BloomFilter(1_000_000);
            $filter->update(range(1, 200_000));
            pcntl_fork() ? pcntl_wait($status) : $filter->update(range(-200_000, -1));
            echo json_encode($filter->containsMany([1, -1]));
            PHP));
    }

    public function testLoadingTakesOneCopyAndMappingNone(): void
    {
        $folder = new Folder();
        (new BloomFilter(34_000_000))->save("$folder->path/64MB");
        $growth = fn ($call) => (int) $folder->run(self::PHP, <<<PHP
            <?php
            \$peak = fn () => (int) explode('VmHWM:', file_get_contents('/proc/self/status'))[1];
            \$before = \$peak();
            Bloomwire\BloomFilter::$call('64MB')->contains('key');
            echo (\$peak() - \$before) >> 10;
            PHP);
        self::assertEqualsWithDelta(64, $growth('load'), 8);
        self::assertLessThan(8, $growth('mmap'));
    }
}
