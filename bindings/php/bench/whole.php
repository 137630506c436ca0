<?php

// Calls on a whole filter, beside PHP's built-in functions on a string of the same bits.

declare(strict_types=1);

namespace Bloomwire\Bench;

use Bloomwire\{BloomFilter, Params};
use Bloomwire\Tests\Folder;

require __DIR__ . '/bootstrap.php';

$folder = new Folder();
[$path, $plainPath] = ["$folder->path/filter.bloom", "$folder->path/bits"];
$members = range(1, 1000);

foreach (['1M' => 20, '100M' => 3] as $size => $turns) {
    $params = Params::plan(CAPACITIES[$size], ERROR_RATE);
    // A full filter has about half its bits set, and random ones are far quicker to make than 100M adds.
    $bits = random_bytes($params->bitmapSize);
    $otherBits = strrev($bits);
    [$filter, $other] = [BloomFilter::fromBitmap($bits, $params), BloomFilter::fromBitmap($otherBits, $params)];
    $filter->update($members);
    $writeAndSync = function () use ($plainPath, $bits): void {
        $file = fopen("$plainPath.new", 'w');
        verify(fwrite($file, $bits) === strlen($bits) && fsync($file), 'cannot write the bits');
        fclose($file);
        rename("$plainPath.new", $plainPath);
    };
    // For each call: ours, and the same job on the string.
    $jobs = [
        'union' => [fn () => $filter->union($other), fn () => $bits | $otherBits],
        'stats' => [$filter->stats(...), fn () => count_chars($bits)],
        'save' => [fn () => $filter->save($path), $writeAndSync],
        'load' => [fn () => BloomFilter::load($path), fn () => file_get_contents($plainPath)],
        'mmap' => [fn () => BloomFilter::mmap($path), fn () => file_get_contents($plainPath)],
    ];
    foreach ($jobs as $call => [$ours, $plain]) {
        $contenders = ['bloomwire' => $ours, 'baseline: a PHP string' => $plain];
        if ($call === 'union') {
            $contenders['floor: a plain copy'] = fn () => str_repeat($bits, 1);
        }
        report(['PHP, whole filter', '-', $size, $call, 'one'], raceCalls($contenders, $turns));
    }
    foreach (['union', 'load', 'mmap'] as $call) {
        verifyHolds($jobs[$call][0](), $members);
    }
}
echo "# PHP, whole filter: the string's calls are `|`, `count_chars`, a synced write, and `file_get_contents`.\n";
