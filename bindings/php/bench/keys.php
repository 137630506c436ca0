<?php

// Adds and lookups beside a pure PHP filter.
// usage: keys.php INTERFACE

declare(strict_types=1);

namespace Bloomwire\Bench;

use Bloomwire\BloomFilter;

require __DIR__ . '/bootstrap.php';

const FLOOR = 'floor: a bare FFI call';

$interface = $argv[1];
$turns = 5;
$usualModes = ['one' => 1, 'batch' => PHP_INT_MAX];
$newFilters = fn (string $size): array => [
    new BloomFilter(CAPACITIES[$size], ERROR_RATE),
    new PureFilter(CAPACITIES[$size], ERROR_RATE),
];

// $slice gives a turn's keys. The peer takes lane 0, our modes the lanes after it, and then their floors.
$measure = function (array $case, array $filters, array $modes, callable $slice) use ($interface, $turns) {
    [$ours, $pure] = $filters;
    $call = end($case);
    $floor = new Floor($ours->params()->bitmapSize);
    $contenders = ["*\tpure PHP" => fn (int $turn) => calls($pure, $call, 1, $slice(0, $turn))];
    foreach (array_keys($modes) as $index => $mode) {
        [$size, $lane, $floorLane] = [$modes[$mode], 1 + $index, 1 + $index + count($modes)];
        $contenders["$mode\tbloomwire"] = fn (int $turn) => calls($ours, $call, $size, $slice($lane, $turn));
        $contenders["$mode\t" . FLOOR] = fn (int $turn) => $floor->calls($size, $slice($floorLane, $turn));
    }
    $times = race($contenders, $turns, count($slice(0, 0)));
    // A batch may be sent one key at a time, which spares long keys a copy.
    foreach (array_keys($modes) as $mode) {
        $times["$mode\t" . FLOOR] = min($times["$mode\t" . FLOOR], $times["one\t" . FLOOR]);
    }
    report([$interface, ...$case], $times);
};

// No two runs get the same keys, so every add is new and none finds its keys in the cache.
$slices = function (array $keys, array $modes) use ($turns): callable {
    $count = min(30_000, intdiv(count($keys), $turns * (2 * count($modes) + 1)));
    return fn (int $lane, int $turn): array => array_slice($keys, ($lane * $turns + $turn) * $count, $count);
};

$addAndLookUp = function (string $name, string $size, array $filters, array $modes) use ($measure, $slices, $turns) {
    [$ours, $pure] = $filters;
    $added = keys($name, 'added');
    $slice = $slices($added, $modes);
    // Each filter first gets the keys that its timed runs do not add.
    $lane = $turns * count($slice(0, 0));
    $ours->update([...array_slice($added, 0, $lane), ...array_slice($added, $lane * (count($modes) + 1))]);
    $pure->update(array_slice($added, $lane));
    $measure([$name, $size, 'add'], $filters, $modes, $slice);
    verifyHolds($ours, $added);
    verifyHolds($pure, array_slice($added, 0, $lane));
    $measure([$name, $size, 'lookup'], $filters, $modes, $slices(keys($name, 'probes'), $modes));
};

foreach (['urls', 'text', 'ids', 'short-ids', 'long-urls', '4kb'] as $name) {
    $filters = $newFilters('1M');
    // The lists of long keys are too short to fill a filter.
    $shortfall = CAPACITIES['1M'] - count(keys($name, 'added'));
    foreach ($shortfall > 0 ? $filters : [] as $filter) {
        $filter->update(range(1, $shortfall));
    }
    $addAndLookUp($name, '1M', $filters, $usualModes);
}

$filters = $newFilters('1M');
$addAndLookUp('uuids', '1M', $filters, [...$usualModes, 'batch of 10' => 10, 'batch of 1,000' => 1000]);
foreach (['present', 'absent'] as $part) {
    $slice = $slices(keys('uuids', $part), $usualModes);
    $measure(["uuids, mostly $part", '1M', 'lookup'], $filters, $usualModes, $slice);
}
$strangers = array_diff(keys('uuids', 'absent'), keys('uuids', 'added'));
[$ours, $pure] = $filters;
$sizes = ['bloomwire' => [$ours, 8 * $ours->params()->bitmapSize], 'pure PHP' => [$pure, $pure->bits]];
foreach ($sizes as $name => [$filter, $bits]) {
    $rate = count(array_filter($filter->containsMany($strangers))) / count($strangers);
    printf("=\t%s\t%s\t%.2f\t%.6f\n", $interface, $name, $bits / CAPACITIES['1M'], $rate);
}

foreach (['uuids', 'short-ids'] as $name) {
    $filters = $newFilters('1k');
    $all = keys($name, 'added');
    [$added, $probes] = [array_slice($all, 0, 1000), array_slice($all, 500, 1000)];
    mt_srand(1);
    shuffle($probes);
    foreach (['add' => $added, 'lookup' => $probes] as $call => $keys) {
        $looped = array_merge(...array_fill(0, 30, $keys));
        $measure([$name, '1k', $call], $filters, ['one' => 1, 'batch' => 1000], fn () => $looped);
    }
    array_map(fn (object $filter) => verifyHolds($filter, $added), $filters);
}

$filters = $newFilters('100M');
foreach (['urls', 'text', 'ids'] as $name) {
    $addAndLookUp($name, '100M', $filters, $usualModes);
}
printf(
    "# %s, %s: times include the loop. The pure PHP filter is this benchmark's own, and its array takes twice its bits."
        . " The 100M filters hold 1 to 3 million keys. The floor is a method that passes the keys to C,"
        . " which reads their bytes and one random line of a bitmap.\n",
    $interface,
    PHP_VERSION,
);
