<?php

// Bloomwire beside a pure PHP filter. Prints rows for benches/report.py.
// usage: bench.php INTERFACE INPUTS

declare(strict_types=1);

use Bloomwire\Bench\PureFilter;
use Bloomwire\BloomFilter;
use Bloomwire\Internal\Library;

require __DIR__ . '/../vendor/autoload.php';
require __DIR__ . '/PureFilter.php';

[, $interface, $inputs] = $argv;
[$count, $repeats] = [30_000, 5];
gc_disable();

$addEach = function (object $filter, array $keys): void {
    foreach ($keys as $key) {
        $filter->add($key);
    }
};
$lookUpEach = function (object $filter, array $keys): void {
    foreach ($keys as $key) {
        $filter->contains($key);
    }
};
$emptyCalls = function (array $keys): void {
    $ffi = Library::get();
    foreach ($keys as $key) {
        $ffi->bloomwire_filter_free(0);
    }
};
$read = function (string $name, string $part) use ($inputs): array {
    $lines = file("$inputs/$name.$part.txt", FILE_IGNORE_NEW_LINES);
    return $name === 'ids' ? array_map(intval(...), $lines) : $lines;
};

printf("# %s, %s: one thread, %s new keys a run, loop included\n", $interface, PHP_VERSION, number_format($count));
foreach (['urls', 'text', 'ids'] as $name) {
    $keys = ['add' => $read($name, 'added'), 'lookup' => $read($name, 'probes')];
    foreach (['1M' => 1_000_000, '100M' => 100_000_000] as $size => $capacity) {
        [$ours, $pure] = [new BloomFilter($capacity, 0.001), new PureFilter($capacity, 0.001)];
        // The timed runs add the rest.
        $fillers = array_slice($keys['add'], 2 * $repeats * $count);
        $ours->update($fillers);
        $addEach($pure, $fillers);
        $operations = ['add' => [$addEach, $ours->update(...)], 'lookup' => [$lookUpEach, $ours->containsMany(...)]];
        foreach ($operations as $operation => [$each, $batch]) {
            $best = [];
            // Contenders take turns, so that a noisy moment hits them alike, and the best time counts.
            for ($turn = 0; $turn < 2 * $repeats; $turn++) {
                $slice = array_slice($keys[$operation], $turn * $count, $count);
                $runs = $turn % 2
                    ? ["batch\tbloomwire" => $batch]
                    : ["one\tbloomwire" => fn ($keys) => $each($ours, $keys)];
                $runs["*\tpure PHP"] = fn ($keys) => $each($pure, $keys);
                $runs["one\tan empty FFI call"] = $emptyCalls;
                foreach ($runs as $label => $run) {
                    $start = hrtime(true);
                    $run($slice);
                    $best[$label] = min($best[$label] ?? INF, (hrtime(true) - $start) / $count);
                }
            }
            foreach ($best as $label => $time) {
                printf("%s\t%s\t%s\t%s\t%s\t%.2f\n", $interface, $name, $size, $operation, $label, $time);
            }
        }
    }
}
