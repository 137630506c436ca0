<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use ArrayIterator;
use Bloomwire\{BloomFilter, Params};
use Bloomwire\Exception\{InvalidArgumentException, ReadOnlyException, UnsupportedException};
use SplFixedArray;

/** Growing filters and windows in memory. */
final class LayeredTest extends TestCase
{
    public static function kinds(): array
    {
        return [
            'growing' => [Params::growing(1e-9, 10, '18446744073709551615')],
            'window' => [Params::window(20_000, 1e-9, 3600.001, 7)],
        ];
    }

    public function testParamsDescribeEachKind(): void
    {
        $describe = fn (Params $p) => [$p->kind, $p->seconds, $p->capacity, $p->errorRate, $p->seed, $p->layers];
        self::assertSame(['fixed', null, 9, 0.001, 0, 1], $describe(Params::plan(9)));
        self::assertSame(['growing', null, 4096, 0.001, 0, 1], $describe(BloomFilter::growing()->params()));
        self::assertSame(['growing', null, 9, 0.1, 3, 1], $describe(BloomFilter::growing(0.1, 9, 3)->params()));
        self::assertSame(['window', 60.0, 9, 0.001, 0, 5], $describe(BloomFilter::window(9)->params()));
        self::assertSame(['window', 1.5, 9, 0.1, 3, 5], $describe(BloomFilter::window(9, 0.1, 1.5, 3)->params()));
        foreach ([Params::plan(9), Params::window(9), new Params(1, 1, 1, 0, 9, 0.5)] as $params) {
            self::assertSame(9, $params->ceiling);
        }
        self::assertGreaterThan(1e9, Params::growing(1e-9)->ceiling);
        self::assertNotEquals(Params::window(9, seconds: 1), Params::window(9, seconds: 2));
        self::assertStringContainsString('[kind] => window', print_r(BloomFilter::window(9), true));
    }

    public function testBadSettingsAreRefused(): void
    {
        $invalid = InvalidArgumentException::class;
        foreach ([0, -1] as $capacity) {
            self::assertThrows($invalid, 'initialCapacity', fn () => BloomFilter::growing(0.1, $capacity));
            self::assertThrows($invalid, 'capacity', fn () => BloomFilter::window($capacity));
        }
        foreach ([0, -1, NAN, INF] as $number) {
            self::assertThrows($invalid, 'rate', fn () => BloomFilter::growing($number));
            self::assertThrows($invalid, '1 millisecond', fn () => BloomFilter::window(9, seconds: $number));
        }
    }

    public function testTheRateHoldsAfterGrowth(): void
    {
        $filter = BloomFilter::growing(0.01, 100);
        $filter->update(range(1, 5000));
        self::assertGreaterThan(2, $filter->params()->layers);
        self::assertNotContains(false, $filter->containsMany(range(1, 5000)));
        self::assertLessThan(1000, count(array_filter($filter->containsMany(range(5001, 105_000)))));
        self::assertFalse($filter->stats()->overCapacity);
    }

    /** @dataProvider kinds */
    public function testEveryBatchAgreesWithSingleKeys(Params $params): void
    {
        $lists = [['a', 'b', 'a'], range(1, 300), [...range(1, 99), 'é', '', '7'], [...range(1, 99), "a\0b"]];
        $forms = [array_values(...), self::stream(...), SplFixedArray::fromArray(...)];
        foreach ([...$forms, fn ($keys) => new ArrayIterator($keys)] as $form) {
            foreach ($lists as $keys) {
                [$singly, $asked, $updated] = array_map(BloomFilter::withParams(...), [$params, $params, $params]);
                self::assertSame(array_map($singly->add(...), $keys), $asked->addMany($form($keys)));
                $updated->update($form($keys));
                $expected = [...array_fill(0, count($keys), true), false];
                self::assertSame($expected, $updated->containsMany($form([...$keys, 'other'])));
            }
        }
    }

    /** @dataProvider kinds */
    public function testStoredFormsAndCopiesCarryOn(Params $params): void
    {
        [$filter, $folder] = [BloomFilter::withParams($params), new Folder()];
        self::assertEquals($params, $filter->params());
        $filter->update(range(1, 500));
        $filter->save($path = "$folder->path/filter.bloom");
        $mapped = BloomFilter::mmap($path);
        self::assertThrows(ReadOnlyException::class, '', fn () => $mapped->add(0));
        self::assertNotContains(false, $mapped->containsMany(range(1, 500)));
        $copies = [BloomFilter::fromBytes($filter->toBytes()), BloomFilter::load($path), clone $mapped];
        foreach ([...$copies, unserialize(serialize($filter)), clone $filter] as $copy) {
            self::assertTrue($copy->equals($filter));
            self::assertEquals($filter->params(), unserialize(serialize($copy->params())));
            $copy->update(range(501, 9000));
            self::assertSame($params->kind === 'growing', $copy->params()->layers > $filter->params()->layers);
            self::assertNotContains(false, BloomFilter::fromBytes($copy->toBytes())->containsMany(range(1, 9000)));
        }
        self::assertFalse($filter->contains(501));
        self::assertEquals($params, BloomFilter::withParams(unserialize(serialize($filter->params())))->params());
    }

    /** @dataProvider kinds */
    public function testCallsThatNeedOneBitmapAreRefused(Params $params): void
    {
        [$filter, $fixed] = [BloomFilter::withParams($params), new BloomFilter(9)];
        $calls = [
            fn () => $filter->union($filter),
            fn () => $filter->intersection($filter),
            fn () => $fixed->unionWith($filter),
            fn () => $filter->intersectWith($fixed),
            fn () => $filter->positions('a'),
            fn () => $filter->bitmap(),
            fn () => BloomFilter::fromBitmap('', $params, true),
        ];
        foreach ($calls as $call) {
            self::assertThrows(UnsupportedException::class, 'no single bitmap', $call);
        }
    }

    public function testAWindowKeepsRenewsAndForgets(): void
    {
        $filter = BloomFilter::window(100, 1e-9, 0.4);
        self::assertSame([true, true], $filter->addMany(['once', 'renewed']));
        usleep(300_000);
        $renewal = hrtime(true);
        $filter->add('renewed');
        usleep(220_000);
        self::assertFalse($filter->contains('once'));
        // A slow machine may have let the renewal run out too.
        self::assertTrue($filter->contains('renewed') || hrtime(true) - $renewal > 0.4e9);
    }
}
