<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\{BloomFilter, Params};
use Bloomwire\Exception\InvalidArgumentException;

final class VectorsTest extends TestCase
{
    private static function vectors(string $name): array
    {
        return json_decode(file_get_contents(self::ROOT . "/tests/vectors/$name.json"), true);
    }

    public function testPositionsAndBitmaps(): void
    {
        $vectors = self::vectors('native');
        $keys = array_map(
            fn ($key) => filter_var($key['integer'] ?? '', FILTER_VALIDATE_INT) ?: hex2bin($key['hashed']),
            $vectors['keys'],
        );
        foreach ($vectors['cases'] as $case) {
            $params = new Params($case['blocks'], $case['rounds'], $case['shards'], $case['seed'], 1, 0.5);
            self::assertSame($case['positions'], array_map($params->positions(...), $keys));
            if (isset($case['bitmap'])) {
                [$single, $batch] = [BloomFilter::withParams($params), BloomFilter::withParams($params)];
                array_map($single->add(...), $keys);
                $batch->update($keys);
                self::assertSame($case['bitmap'], bin2hex($single->bitmap()));
                self::assertSame($case['bitmap'], bin2hex($batch->bitmap()));
            }
        }
    }

    public function testSizing(): void
    {
        foreach (self::vectors('sizing') as $case) {
            try {
                $params = Params::plan((int) $case['capacity'], (float) $case['error_rate'], 0, $case['shards']);
                $shape = ['blocks' => $params->blocks, 'rounds' => $params->rounds, 'shards' => $params->shards];
            } catch (InvalidArgumentException) {
                $shape = null;
            }
            self::assertSame($case['shape'] ?? null, $shape, json_encode($case));
        }
    }

    public function testGoldenFile(): void
    {
        $path = self::ROOT . '/tests/vectors/golden.bloom';
        $built = new BloomFilter(100, 1e-6, seed: 7, shards: 2);
        $built->update(['hello', '布隆过滤器', 42, '']);
        self::assertSame(file_get_contents($path), $built->toBytes());
        self::assertTrue(BloomFilter::load($path)->equals($built));
        self::assertTrue(BloomFilter::mmap($path)->equals($built));
    }

    public function testGoldenFilesOfEveryKindAndScheme(): void
    {
        $folder = self::ROOT . '/tests/vectors/golden';
        $lines = file("$folder/false-positives.txt", FILE_IGNORE_NEW_LINES);
        self::assertSameSize(glob("$folder/*.bloom"), $lines);
        foreach ($lines as $line) {
            [$name, $numbers] = explode(':', $line);
            $expected = [...range(0, 99), ...array_map(intval(...), array_filter(explode(' ', $numbers)))];
            $filter = BloomFilter::load("$folder/$name.bloom");
            self::assertSame($expected, array_keys($filter->containsMany(range(0, 1999)), true), $name);
            self::assertStringEqualsFile("$folder/$name.bloom", $filter->toBytes(), $name);
        }
    }
}
