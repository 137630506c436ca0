<?php

declare(strict_types=1);

require __DIR__ . '/../vendor/autoload.php';

$filter = Bloomwire\BloomFilter::mmap($_GET['path']);
$mappings = substr_count(file_get_contents('/proc/self/maps'), $_GET['path']);
match ($_GET['by']) {
    'exception' => throw new LogicException('uncaught'),
    'memory' => str_repeat('x', 1 << 30),
    'nothing' => print(json_encode([getmypid(), $mappings])),
};
