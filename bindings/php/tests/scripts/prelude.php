<?php

// What the docs' samples leave to the reader.

// phpcs:disable PSR1

use Bloomwire\{BloomFilter, RedisFilter};

require './vendor/autoload.php';

define('REDIS_PORT', (int) getenv('REDIS_PORT'));
$redis = new Redis();
$redis->connect('127.0.0.1', REDIS_PORT);

$pdo = new class {
    public function query(): Traversable
    {
        return new ArrayIterator(['grace@example.com']);
    }
};

[$user, $post, $idempotencyKey, $body] = [7, 12, 'a1b2', '{"amount": 5}'];

function countLike(): void
{
}

function charge(): string
{
    return 'receipt';
}

$fromJava = BloomFilter::redisson(1000, 0.001, 'kryo5', 'string');
$fromJava->add('16987544');
RedisFilter::publish($redis, 'boolFilter:user', $fromJava);
file_put_contents('blocked.bin', BloomFilter::guava(100, 0.01, 'utf8')->toGuava());
