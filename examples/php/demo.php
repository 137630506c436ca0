<?php

// Checks that a saved filter finds every line of a file.
// usage: demo.php FILTER KEYS_FILE

declare(strict_types=1);

use Bloomwire\BloomFilter;

[, $filterPath, $keysPath] = $argv;
$filter = BloomFilter::load($filterPath);
$file = fopen($keysPath, 'r');
for ($lines = 0; ($key = stream_get_line($file, 0x7FFFFFFF, "\n")) !== false; $lines++) {
    if (!$filter->contains($key)) {
        fwrite(STDERR, 'error: PHP misses line ' . ($lines + 1) . "\n");
        exit(1);
    }
}
printf("%-17sfinds all %s lines\n", 'PHP ' . PHP_VERSION, number_format($lines));
