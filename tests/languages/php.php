<?php

// Runs a job of ../tests/languages.rs through the Composer package.

declare(strict_types=1);

use Bloomwire\{BloomFilter, ClaimStatus, Guard, Params, RedisFilter};

$connect = function (string $port): Redis {
    $redis = new Redis();
    $redis->connect('127.0.0.1', (int) $port);
    return $redis;
};

$open = function (string $port, string $name, ?string $member = null) use ($connect): RedisFilter {
    $redis = $connect($port);
    return $member === null
        ? RedisFilter::open($redis, $name)
        : RedisFilter::openRedisson($redis, $name, knownMember: $member);
};

$keys = [];
while (($line = fgets(STDIN)) !== false) {
    $fields = explode("\t", rtrim($line, "\n"));
    switch (array_shift($fields)) {
        case 'text':
        case 'bytes':
            $keys[] = hex2bin(substr(end($fields), 1));
            break;
        case 'integer':
            // One above PHP_INT_MAX stays decimal text, which is the same key.
            $keys[] = filter_var($fields[0], FILTER_VALIDATE_INT, FILTER_NULL_ON_FAILURE) ?? $fields[0];
            break;
        case 'positions':
            [$blocks, $rounds, $shards, $seed] = $fields;
            $params = new Params((int) $blocks, (int) $rounds, (int) $shards, $seed, 1, 0.5);
            foreach ($keys as $key) {
                echo implode(' ', $params->positions($key)), "\n";
            }
            break;
        case 'build':
            [$capacity, $rate, $shards, $seed, $path] = $fields;
            $built = new BloomFilter((int) $capacity, (float) $rate, $seed, (int) $shards);
            $half = intdiv(count($keys), 2);
            array_map($built->add(...), array_slice($keys, 0, $half));
            $built->update(array_slice($keys, $half));
            $built->save($path);
            break;
        case 'check':
            echo implode(array_map(intval(...), BloomFilter::load($fields[0])->containsMany($keys))), "\n";
            break;
        case 'redis-add':
        case 'redisson-add':
            $shared = $open(...$fields);
            array_map($shared->add(...), array_slice($keys, 0, 100));
            $shared->addMany(array_slice($keys, 100, 1000));
            $shared->update(array_slice($keys, 1100));
            break;
        case 'redis-check':
        case 'redisson-check':
            echo implode(array_map(intval(...), $open(...$fields)->containsMany($keys))), "\n";
            break;
        case 'redis-snapshot':
            [$port, $name, $path] = $fields;
            $open($port, $name)->snapshot()->save($path);
            break;
        case 'guard-race':
            [$port, $namespace, $racers] = $fields;
            $guard = new Guard($redis = $connect($port), $namespace);
            $redis->incr('ready');
            while ((int) $redis->get('ready') < (int) $racers) {
                usleep(1000);
            }
            [$firsts, $claims] = ['', ''];
            foreach ($keys as $key) {
                $firsts .= (int) $guard->first($key, 60);
                $claims .= match ($guard->claim($key, 'f', 60)->status) {
                    ClaimStatus::Acquired => 1,
                    ClaimStatus::InProgress => 0,
                };
            }
            echo "$firsts\n$claims\n";
            break;
        default:
            throw new UnexpectedValueException("unknown line: $line");
    }
}
