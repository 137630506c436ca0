<?php

declare(strict_types=1);

use Bloomwire\BloomFilter;
use Bloomwire\Exception\BloomwireException;

require __DIR__ . '/../vendor/autoload.php';

try {
    $start = hrtime(true);
    $filter = BloomFilter::mmap($_GET['path']);
    $found = $filter->contains($_GET['key']);
    $microseconds = (hrtime(true) - $start) / 1000;
    $batch = $filter->containsMany(array_fill(0, 10, $_GET['key']));
    $batchWithNul = $filter->containsMany([...array_fill(0, 9, $_GET['key']), "\0"]);
    $positions = $filter->positions($_GET['key']);
    $stats = (new BloomFilter(10))->stats();
    echo json_encode(compact('found', 'microseconds', 'batch', 'batchWithNul', 'positions', 'stats') + [
        'settings' => [ini_get('ffi.enable'), ini_get('memory_limit')],
    ]);
} catch (BloomwireException $error) {
    echo json_encode([$error::class, $error->getMessage()]);
}
