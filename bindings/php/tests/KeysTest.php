<?php

// No strict_types, so that PHP converts whatever the package would let it.

namespace Bloomwire\Tests;

use Bloomwire\BloomFilter;
use Bloomwire\Exception\IoException;
use LogicException;
use SplFileInfo;
use TypeError;

final class KeysTest extends TestCase
{
    public function testOtherTypesAreRefused(): void
    {
        $filter = new BloomFilter(10_000);
        foreach ([true, false, null, 1.0, [], new SplFileInfo('stringable')] as $bad) {
            $type = get_debug_type($bad);
            foreach (['add', 'contains', 'positions'] as $method) {
                self::assertThrows(TypeError::class, $type, fn () => $filter->$method($bad));
            }
            foreach (['update', 'addMany', 'containsMany'] as $method) {
                self::assertThrows(TypeError::class, $type, fn () => $filter->$method([$bad, ...range(1, 20)]));
                self::assertThrows(TypeError::class, $type, fn () => $filter->$method(self::stream([$bad])));
                self::assertThrows(TypeError::class, 'string given', fn () => $filter->$method('abc'));
            }
        }
        self::assertSame(0.0, $filter->stats()->fillRatio);
    }

    public function testWhatAFailedBatchLeaves(): void
    {
        $good = range(1, 3000);
        $throwing = function () use ($good) {
            yield from $good;
            throw new LogicException('source');
        };
        $sources = [
            [TypeError::class, fn () => [...$good, null, 'after']],
            [TypeError::class, fn () => self::stream([...$good, null, 'after'])],
            [LogicException::class, $throwing],
        ];
        foreach ($sources as [$class, $source]) {
            $filter = new BloomFilter(100_000);
            self::assertThrows($class, '', fn () => $filter->addMany($source()));
            self::assertSame(0.0, $filter->stats()->fillRatio);
            self::assertThrows($class, '', fn () => $filter->update($source()));
            self::assertSame([...array_fill(0, 3000, true), false], $filter->containsMany([...$good, 'after']));
        }
    }

    public function testBatchesAgreeWithSingleKeys(): void
    {
        mt_srand(1);
        $makers = [
            fn () => mt_rand(-500, 500),
            fn () => [PHP_INT_MIN, PHP_INT_MAX, 0][mt_rand(0, 2)],
            fn () => [PHP_INT_MIN, PHP_INT_MAX, '', '7', 7, '007'][mt_rand(0, 5)],
            fn () => mt_rand(0, 3) ? md5(mt_rand(0, 999), true) . "\0" : mt_rand(),
            fn () => '',
            fn () => str_repeat('é', mt_rand(0, 400) ? mt_rand(0, 300) : 200_000),
        ];
        $shapes = [fn ($keys) => $keys, self::stream(...), fn ($keys) => array_combine(array_map(
            fn ($index) => "at $index",
            array_keys($keys),
        ), $keys)];
        foreach ([0, 1, 2, 3, 9, 1024, 1025, 2500] as $count) {
            foreach ($makers as $make) {
                [$keys, $probes] = [[], []];
                while (count($keys) < $count) {
                    [$keys[], $probes[]] = [$make(), $make()];
                }
                $single = new BloomFilter(3000);
                $new = array_map($single->add(...), $keys);
                $found = array_map($single->contains(...), $probes);
                foreach ($shapes as $shape) {
                    [$many, $updated] = [new BloomFilter(3000), new BloomFilter(3000)];
                    $updated->update($shape($keys));
                    self::assertSame($new, $many->addMany($shape($keys)));
                    self::assertSame($found, $many->containsMany($shape($probes)));
                    self::assertTrue($many->equals($single) && $updated->equals($single));
                }
            }
        }
    }

    public function testBatchesFitASmallMemoryLimit(): void
    {
        $script = <<<'PHP'
            <?php
            $keys = function () { for ($i = 0; $i < 3000; $i++) yield str_pad("$i", 10_000); };
            $filter = new Bloomwire\BloomFilter(100_000);
            try {
                echo array_sum($filter->addMany($keys())), ' ';
            } catch (Exception $error) {
                echo $error::class, ' ';
            }
            echo array_sum($filter->containsMany($keys()));
            $filter->update($keys());
            $filter->update(array_fill(0, 30, str_repeat('x', 1 << 20)));
            PHP;
        $php = [...self::PHP, '-d', 'memory_limit=10M'];
        self::assertSame('3000 3000', (new Folder())->run($php, $script));
        self::assertSame(IoException::class . ' 0', (new Folder())->run([...$php, '-dsys_temp_dir=missing'], $script));
    }
}
