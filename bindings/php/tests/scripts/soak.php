<?php

// Makes, uses and frees ten million filters, and fails if resident memory grows.

declare(strict_types=1);

use Bloomwire\{BloomFilter, Params};
use Bloomwire\Exception\FormatException;

$resident = fn (): int => (int) explode('VmRSS:', file_get_contents('/proc/self/status'))[1];
$params = Params::plan(100);
for ($cycle = 1; $cycle <= 10_000_000; $cycle++) {
    $filter = BloomFilter::withParams($params);
    $filter->add("key-$cycle");
    if ($cycle % 100 === 0) {
        $filter->addMany([$cycle, 'a', "b\0"]);
        $filter = BloomFilter::fromBytes($filter->toBytes());
        try {
            BloomFilter::fromBytes("not a filter $cycle");
        } catch (FormatException) {
        }
    }
    $filter->contains("key-$cycle") || throw new LogicException("cycle $cycle misses its key");
    if ($cycle === 1_000_000) {
        $early = $resident();
    }
}
$late = $resident();
echo "PHP: $early KiB resident after a million cycles, and $late KiB after ten million\n";
exit((int) ($late > $early + 2048));
