<?php

// Growing filters, windows and other libraries' formats, beside our fixed filter.

declare(strict_types=1);

namespace Bloomwire\Bench;

use Bloomwire\{BloomFilter, Codec, Funnel, KeyType};

require __DIR__ . '/bootstrap.php';

$capacity = CAPACITIES['1M'];
$kinds = [
    'fixed' => fn () => new BloomFilter($capacity, ERROR_RATE),
    'growing' => fn () => BloomFilter::growing(ERROR_RATE),
    'window' => fn () => BloomFilter::window($capacity, ERROR_RATE, seconds: 3600),
    "Guava's format" => fn () => BloomFilter::guava($capacity, ERROR_RATE, Funnel::Utf8),
    "Redisson's format" => fn () => BloomFilter::redisson($capacity, ERROR_RATE, Codec::Kryo5, KeyType::String),
];
$keys = ['add' => keys('uuids', 'added'), 'lookup' => array_slice(keys('uuids', 'probes'), 0, 200_000)];

foreach (['one' => 1, 'batch' => PHP_INT_MAX] as $mode => $size) {
    // Each turn of adds fills a new filter, and the lookups meet the last.
    $filters = [];
    foreach ($keys as $call => $list) {
        $contenders = [];
        foreach ($kinds as $kind => $make) {
            $contenders[$kind] = function () use (&$filters, $kind, $make, $call, $size, $list) {
                return calls($call === 'add' ? $filters[$kind] = $make() : $filters[$kind], $call, $size, $list);
            };
        }
        $times = race($contenders, 3, count($list));
        $fixed = array_shift($times);
        foreach ($times as $kind => $time) {
            $row = ['bloomwire' => $time, 'baseline: our fixed filter' => $fixed];
            report(["PHP, $kind", 'uuids', '1M', $call, $mode], $row);
        }
    }
    array_map(fn (BloomFilter $filter) => verifyHolds($filter, $keys['add']), $filters);
}
