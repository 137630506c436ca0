<?php

// Prints the URLs on standard input that no run has seen before, remembering them in a file.
// Up to ten million URLs, about one new URL in a million is taken for seen. Run one at a time.
// usage: bindings/php/tasks.sh run "$PWD/examples/php/crawl.php" /tmp/seen.bloom <urls.txt

declare(strict_types=1);

use Bloomwire\BloomFilter;

$path = $argv[1] ?? throw new InvalidArgumentException('usage: crawl.php SEEN_FILE <URLS');
$seen = file_exists($path) ? BloomFilter::load($path) : new BloomFilter(10_000_000, 1e-6);

while (($line = fgets(STDIN)) !== false) {
    // A fragment names a place in the same page.
    [$url] = explode('#', trim(str_replace("\u{FEFF}", '', $line)));
    if ($url !== '' && $seen->add($url)) {
        echo $url, "\n";
    }
}

$seen->save($path);
if ($seen->stats()->overCapacity) {
    fwrite(STDERR, "The filter is over capacity, so it skips more new URLs than planned.\n");
}
