<?php

// What the benchmarks share. They print rows for benches/report, from the keys in BENCH_INPUTS.

declare(strict_types=1);

namespace Bloomwire\Bench;

use Bloomwire\BloomFilter;
use Closure;
use RuntimeException;

const CAPACITIES = ['1k' => 1000, '1M' => 1_000_000, '100M' => 100_000_000];
const ERROR_RATE = 0.001;

/** @return list<string|int> */
function keys(string $name, string $part): array
{
    $lines = file(getenv('BENCH_INPUTS') . "/$name.$part.txt", FILE_IGNORE_NEW_LINES);
    return in_array($name, ['ids', 'short-ids'], true) ? array_map(intval(...), $lines) : $lines;
}

function verify(bool $holds, string $fault): void
{
    if (!$holds) {
        throw new RuntimeException($fault);
    }
}

function verifyHolds(object $filter, array $keys): void
{
    verify(!in_array(false, $filter->containsMany($keys), true), 'an added key is absent');
}

/**
 * Contenders take turns, so that a noisy moment hits them alike, and the best time counts.
 *
 * @param array<string, Closure(int): Closure> $contenders Each prepares a turn, untimed, and returns what to time.
 * @return array<string, float> Nanoseconds for each of the `$count` things that a turn does.
 */
function race(array $contenders, int $turns, int $count = 1): array
{
    $best = [];
    for ($turn = 0; $turn < $turns; $turn++) {
        foreach ($contenders as $name => $prepare) {
            $run = $prepare($turn);
            $start = hrtime(true);
            // Kept, so that freeing it is not timed.
            $result = $run();
            $best[$name] = min($best[$name] ?? INF, (hrtime(true) - $start) / $count);
            unset($run, $result);
        }
    }
    return $best;
}

/** A race in which nothing needs preparing. */
function raceCalls(array $calls, int $turns, int $count = 1): array
{
    return race(array_map(fn (Closure $call) => fn () => $call, $calls), $turns, $count);
}

/** Prints a row for each time: the case's columns, then those in the time's label. */
function report(array $case, array $times): void
{
    foreach ($times as $label => $time) {
        printf("%s\t%s\t%.2f\n", implode("\t", $case), $label, $time);
    }
}

/** Returns the work of an `add` or a `lookup` of the keys, in calls of `$size` keys. */
function calls(BloomFilter|PureFilter $filter, string $call, int $size, array $keys): Closure
{
    if ($size > 1) {
        $batches = $size < count($keys) ? array_chunk($keys, $size) : [$keys];
        $method = $call === 'add' ? $filter->update(...) : $filter->containsMany(...);
        return fn () => array_map($method, $batches);
    }
    if ($call === 'add') {
        return function () use ($filter, $keys): void {
            foreach ($keys as $key) {
                $filter->add($key);
            }
        };
    }
    return function () use ($filter, $keys): void {
        foreach ($keys as $key) {
            $filter->contains($key);
        }
    };
}
