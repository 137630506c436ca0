<?php

declare(strict_types=1);

use Bloomwire\{BloomFilter, RedisFilter};

require __DIR__ . '/../vendor/autoload.php';

$redis = new class extends Redis {
    public string $failBy = 'nothing';

    public function getMode(): int
    {
        if ($this->failBy !== 'nothing') {
            error_log('failing now');
        }
        return match ($this->failBy) {
            'exception' => throw new LogicException('uncaught'),
            'memory' => strlen(str_repeat($this->failBy, 1 << 30)),
            'exit' => exit(),
            'nothing' => parent::getMode(),
        };
    }
};
$redis->connect('127.0.0.1', (int) $_GET['port']);

// A leaked operation would keep the file mapped, and a leaked handle would keep its long name.
preg_match('/VmData:\s*(\d+)/', file_get_contents('/proc/self/status'), $data);
$local = BloomFilter::mmap($_GET['path']);
$mappings = substr_count(file_get_contents('/proc/self/maps'), $_GET['path']);
$name = str_repeat('n', 1 << 20);
$shared = RedisFilter::create($redis, $name, 9, ttl: 10, source: fn () => ['filled']);
$redis->failBy = $_GET['by'];
$shared->merge($local);
$answers = [$shared->contains('member'), ...$shared->containsMany(['stranger', 'filled'])];
$shared->delete();
echo json_encode(compact('answers', 'mappings') + ['worker' => getmypid(), 'kilobytes' => (int) $data[1]]);
