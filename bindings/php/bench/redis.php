<?php

// A filter and a guard on the Redis in REDIS_PORT, through phpredis.

declare(strict_types=1);

namespace Bloomwire\Bench;

use Bloomwire\{BloomFilter, Guard, RedisFilter};
use Redis;

require __DIR__ . '/bootstrap.php';

$redis = new Redis();
$redis->connect('127.0.0.1', (int) getenv('REDIS_PORT'));
$keys = ['add' => keys('urls', 'added'), 'lookup' => keys('urls', 'probes')];
$full = new BloomFilter(1_000_000);
$full->update($keys['add']);

// For each mode: the keys in a call, the keys in a run, and the methods that add and look up.
$modes = [
    'one' => [1, 2000, 'add', 'contains'],
    'batch of 100' => [100, 20_000, 'addMany', 'containsMany'],
    'batch of 1,000' => [1000, 20_000, 'addMany', 'containsMany'],
    '1M keys' => [1_000_000, 1_000_000, 'update', 'containsMany'],
];
$pings = fn () => array_map(fn () => $redis->ping(), range(1, $modes['one'][1]));
foreach ($modes as $mode => [$size, $count, $add, $lookUp]) {
    $best = [];
    for ($turn = 0; $turn < 3; $turn++) {
        $filter = RedisFilter::create($redis, 'bench', 1_000_000);
        foreach (['add' => $add, 'lookup' => $lookUp] as $operation => $method) {
            $slice = array_slice($keys[$operation], 0, $count);
            $arguments = $size === 1 ? $slice : array_chunk($slice, $size);
            $start = hrtime(true);
            foreach ($arguments as $argument) {
                $filter->$method($argument);
            }
            $best[$operation] = min($best[$operation] ?? INF, (hrtime(true) - $start) / count($slice));
            verifyHolds($filter, array_slice($keys['add'], 0, 1000));
            // Lookups meet a full filter.
            $filter->merge($full);
        }
        $filter->delete();
    }
    $floor = $size > 1 ? [] : raceCalls(['floor: one round trip' => $pings], 3, $count);
    foreach ($best as $operation => $time) {
        report(['PHP on Redis', 'urls', '1M', $operation, $mode], ['bloomwire' => $time, ...$floor]);
    }
}

$guard = new Guard($redis, 'bench');
$uuids = array_chunk(keys('uuids', 'added'), 250);
$firsts = [
    'bloomwire' => fn (string $key) => $guard->first($key),
    'baseline: SET NX PX' => fn (string $key) => $redis->set($key, random_bytes(16), ['nx', 'px' => 10_000]),
];
$contenders = array_map(fn ($first) => fn (int $turn) => fn () => array_map($first, $uuids[$turn]), $firsts);
report(['PHP guard', 'uuids', '-', 'first', 'one'], race($contenders, 40, 250));
