<?php

// What a fresh process pays to load the library, and to answer for one key from a saved filter.

declare(strict_types=1);

namespace Bloomwire\Bench;

use Bloomwire\BloomFilter;
use Bloomwire\Tests\Folder;

require __DIR__ . '/bootstrap.php';

$folder = new Folder();
$filter = new BloomFilter(CAPACITIES['1M'], ERROR_RATE);
$filter->update(range(1, CAPACITIES['1M']));
$filter->save("$folder->path/filter.bloom");

$autoload = __DIR__ . '/../vendor/autoload.php';
$process = fn (string $code) => fn () => $folder->run([PHP_BINARY, '-r', $code, $autoload]);
$times = raceCalls([
    'empty' => $process(';'),
    'import' => $process('require $argv[1]; Bloomwire\Internal\Library::get();'),
    'check' => $process('require $argv[1]; Bloomwire\BloomFilter::mmap("filter.bloom")->contains(7) or exit(1);'),
], 50);

$rows = [
    'import' => ['bloomwire' => $times['import'] - $times['empty'], 'baseline: an empty process' => $times['empty']],
    'open and check' => ['bloomwire' => $times['check'], 'floor: an empty process' => $times['empty']],
];
foreach ($rows as $call => $row) {
    report(['PHP, start-up', '-', '1M', $call, 'one'], $row);
}
