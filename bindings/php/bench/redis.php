<?php

// A filter and a guard on the Redis in REDIS_PORT, through phpredis. Prints rows for benches/report.py.
// usage: redis.php INPUTS

declare(strict_types=1);

use Bloomwire\{BloomFilter, Guard, RedisFilter};

require __DIR__ . '/../vendor/autoload.php';

gc_disable();
$redis = new Redis();
$redis->connect('127.0.0.1', (int) getenv('REDIS_PORT'));
$read = fn (string $part): array => file("$argv[1]/urls.$part.txt", FILE_IGNORE_NEW_LINES);
$keys = ['add' => $read('added'), 'lookup' => $read('probes')];
$full = new BloomFilter(1_000_000);
$full->update($keys['add']);

// For each mode: the keys in a call, the keys in a run, and the methods that add and look up.
$modes = [
    'one' => [1, 2000, 'add', 'contains'],
    'batch of 100' => [100, 20_000, 'addMany', 'containsMany'],
    'batch of 1,000' => [1000, 20_000, 'addMany', 'containsMany'],
    '1M keys' => [1_000_000, 1_000_000, 'update', 'containsMany'],
];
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
            // Lookups meet a full filter.
            $filter->merge($full);
        }
        $filter->delete();
    }
    foreach ($best as $operation => $time) {
        printf("PHP on Redis\turls\t1M\t%s\t%s\tbloomwire\t%.2f\n", $operation, $mode, $time);
    }
}

$guard = new Guard($redis, 'bench');
$uuid = fn (): string => vsprintf('%s%s-%s-%s-%s-%s%s%s', str_split(bin2hex(random_bytes(16)), 4));
$contenders = [
    'bloomwire' => fn (string $key) => $guard->first($key),
    'SET NX PX' => fn (string $key) => $redis->set($key, random_bytes(16), ['nx', 'px' => 10_000]),
];
$best = [];
for ($turn = 0; $turn < 40; $turn++) {
    $uuids = array_map($uuid, range(1, 250));
    foreach ($contenders as $name => $first) {
        $start = hrtime(true);
        array_map($first, $uuids);
        $best[$name] = min($best[$name] ?? INF, (hrtime(true) - $start) / count($uuids));
    }
}
foreach ($best as $name => $time) {
    printf("PHP guard\tuuids\t-\tfirst\tone\t%s\t%.2f\n", $name, $time);
}
