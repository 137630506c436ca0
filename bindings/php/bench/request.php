<?php

// Prints a note with the time that an FPM request takes to map a large filter and check a key.

declare(strict_types=1);

use Bloomwire\BloomFilter;
use Bloomwire\Tests\Fpm;

require __DIR__ . '/bootstrap.php';
require __DIR__ . '/../tests/Fpm.php';

$server = new Fpm(preload: true);
$path = "{$server->folder->path}/large.bloom";
(new BloomFilter(102_000_000))->save($path);
$time = fn (int $key): float => $server->get('check.php', ['path' => $path, 'key' => $key])['microseconds'];
$times = array_map($time, range(1, 200));
$first = $times[0];
sort($times);
printf(
    "# PHP-FPM: opening the library, mapping %d MB and checking a key takes a request %d µs"
        . " (median; 99th percentile %d µs, a worker's first %d µs)\n",
    filesize($path) / 1e6,
    $times[100],
    $times[197],
    $first,
);
