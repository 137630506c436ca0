<?php

// A mail blocklist. The mapped filter clears nearly every sender at once, and each hit is
// confirmed against the list itself, so that a false positive never blocks anyone.
// usage: blocklist.php publish FOLDER <ADDRESSES
//        blocklist.php check FOLDER ADDRESS

declare(strict_types=1);

use Bloomwire\BloomFilter;

$normalize = fn (string $address): string => strtolower(trim(str_replace("\u{FEFF}", '', $address)));

$addresses = function ($file) use ($normalize): Generator {
    while (($line = fgets($file)) !== false) {
        if (($address = $normalize($line)) !== '') {
            yield $address;
        }
    }
};

// Each file is replaced by rename. Between the two, a check gives the old answer or the new one.
$publish = function (string $folder) use ($addresses): void {
    $draft = "$folder/blocked.txt." . getmypid();
    $list = fopen($draft, 'w+');
    if (stream_copy_to_stream(STDIN, $list) === false || !fsync($list)) {
        throw new RuntimeException("cannot write $draft");
    }
    rewind($list);
    $filter = new BloomFilter(max(1, iterator_count($addresses($list))));
    rewind($list);
    $filter->update($addresses($list));
    rename($draft, "$folder/blocked.txt") || throw new RuntimeException("cannot rename $draft");
    $filter->save("$folder/blocked.bloom");
};

$isBlocked = function (string $folder, string $sender) use ($addresses): bool {
    if (!BloomFilter::mmap("$folder/blocked.bloom")->contains($sender)) {
        return false;
    }
    // The slow, exact check. Yours may be a database query.
    foreach ($addresses(fopen("$folder/blocked.txt", 'r')) as $address) {
        if ($address === $sender) {
            return true;
        }
    }
    return false;
};

match ([$argv[1] ?? null, $argc]) {
    ['publish', 3] => $publish($argv[2]),
    ['check', 4] => print($isBlocked($argv[2], $normalize($argv[3])) ? "blocked\n" : "allowed\n"),
    default => throw new InvalidArgumentException('usage: blocklist.php publish FOLDER | check FOLDER ADDRESS'),
};
