<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\{BloomFilter, Codec, Funnel, KeyType, Params};
use Bloomwire\Exception\{FormatException, IncompatibleException, InvalidArgumentException, UnsupportedException};

final class ForeignTest extends TestCase
{
    private const GUAVA_HELLO = '01070000000200100000090000048000004000002000';

    /** Java's UTF-16 units as PHP would hold them: UTF-8, with a lone surrogate as three bytes. */
    private static function text(string $hex): string
    {
        preg_match_all('/d[89ab]..d[c-f]..|..../', $hex, $characters);
        return implode(array_map(function ($character) {
            $unit = hexdec($character);
            return strlen($character) === 4 && $unit >> 11 === 0x1B
                ? pack('C*', 0xED, 0x80 | $unit >> 6 & 63, 0x80 | $unit & 63)
                : json_decode('"\u' . implode('\u', str_split($character, 4)) . '"');
        }, $characters[0]));
    }

    /** Redisson's offsets. A sum would overflow to a float, so the top bit is taken off first. */
    private static function offsets(Params $params, string ...$hexWords): array
    {
        $words = array_map(fn ($hex) => unpack('J', hex2bin($hex))[1] & PHP_INT_MAX, $hexWords);
        for ([$index, $sum, $offsets] = [0, $words[0], []]; $index < $params->hashes; $index++) {
            $offsets[] = $sum % $params->bits;
            $sum = ($sum + PHP_INT_MIN + $words[1 - $index % 2]) & PHP_INT_MAX;
        }
        return $offsets;
    }

    private static function dumps(): array
    {
        $decode = fn ($pair) => [$pair[0], hex2bin($pair[1])];
        return array_map(
            fn ($dump) => ['chunks' => array_map($decode, $dump['chunks'])] + $dump,
            json_decode(file_get_contents(self::ROOT . '/tests/vectors/redisbloom.json'), true),
        );
    }

    public function testRedissonVectors(): void
    {
        $rows = array_slice(file(self::ROOT . '/tests/vectors/redisson.csv', FILE_IGNORE_NEW_LINES), 1);
        self::assertCount(429, $rows);
        foreach ($rows as $row) {
            [$codec, $type, $value, , $first, $second] = explode(',', $row);
            $params = Params::redisson(1000, 0.01, Codec::from($codec), str_replace('Integer', 'int', $type));
            [$offsets, $bitmap] = [self::offsets($params, $first, $second), str_repeat("\0", 1199)];
            foreach ($offsets as $offset) {
                $bitmap[$offset >> 3] = $bitmap[$offset >> 3] | chr(0x80 >> ($offset & 7));
            }
            foreach ($type === 'String' ? [self::text($value)] : [$value, (int) $value] as $key) {
                self::assertSame($offsets, $params->positions($key), $row);
                $batch = array_fill(0, 9, $key);
                foreach (['add' => $key, 'update' => $batch, 'addMany' => $batch] as $method => $argument) {
                    $filter = BloomFilter::withParams($params);
                    $filter->$method($argument);
                    self::assertSame($bitmap, $filter->bitmap(), $row);
                }
                self::assertSame(array_fill(0, 10, true), [$filter->contains($key), ...$filter->containsMany($batch)]);
            }
        }
    }

    public function testRedisBloomGivesTheServersAnswers(): void
    {
        foreach (self::dumps() as $dump) {
            $filter = BloomFilter::fromRedisBloom($dump['chunks']);
            $keys = array_map(fn ($n) => $dump['prefix'] . $n, range(0, $dump['added'] + $dump['probed'] - 1));
            $answers = BloomFilter::fromBytes($filter->toBytes())->containsMany($keys);
            $expected = [...range(0, $dump['added'] - 1), ...$dump['false_positives']];
            self::assertSame($expected, array_keys($answers, true));
            self::assertTrue($answers === array_map($filter->contains(...), $keys));
            foreach ([[0, ''], [0, null], [0, false], ['0', '']] as $end) {
                $ended = self::stream([...$dump['chunks'], $end]);
                self::assertTrue($filter->equals(BloomFilter::fromRedisBloom($ended)));
            }
        }
    }

    public function testGuavaBothWays(): void
    {
        $filter = BloomFilter::guava(10, 0.01, Funnel::Utf8);
        $filter->add('hello');
        self::assertSame(self::GUAVA_HELLO, bin2hex($filter->toGuava()));
        $read = BloomFilter::fromGuava(hex2bin(self::GUAVA_HELLO), 'utf8');
        self::assertTrue($read->contains('hello') && $read->equals($filter));
        self::assertThrows(UnsupportedException::class, "Guava's scheme", (new BloomFilter(10))->toGuava(...));
    }

    public function testParamsNameTheScheme(): void
    {
        $facts = fn (Params $p) => [$p->scheme, $p->codec, $p->keyType, $p->funnel, $p->bits, $p->hashes, $p->layers];
        $native = new Params(2, 1, 1, 0, 10, 0.5);
        self::assertSame(['native', null, null, null, 1024, 8, 1], $facts($native));
        self::assertEquals($native, BloomFilter::withParams($native)->params());
        foreach (Codec::cases() as $codec) {
            foreach (KeyType::cases() as $type) {
                $params = BloomFilter::redisson(1000, 0.01, $codec, $type)->params();
                self::assertSame(['redisson', $codec, $type, null, 9585, 7, 1], $facts($params));
            }
        }
        foreach (Funnel::cases() as $funnel) {
            self::assertSame(['guava', null, null, $funnel, 9600, 7, 1], $facts(Params::guava(1000, 0.01, $funnel)));
        }
        $recipe = BloomFilter::springRecipe(1000, 0.01, 'utf8');
        self::assertSame([815, 7030, 5291, 1923, 3662, 5401, 2444], $recipe->positions('hello'));
        self::assertStringContainsString('spring_recipe', print_r($recipe, true));
        foreach (['utf-8', '', "utf8\0"] as $name) {
            self::assertThrows(InvalidArgumentException::class, 'one of: utf8', fn () => Params::guava(9, 0.1, $name));
        }
        self::assertThrows(InvalidArgumentException::class, 'capacity', fn () => Params::guava(-1, 0.1, 'int'));
    }

    public function testEverySchemeIsStoredAndCombined(): void
    {
        $folder = new Folder();
        $filters = [
            BloomFilter::redisson(1000, 0.01, 'json', 'long'),
            BloomFilter::redisson(1, 0.1, 'fst', 'string'),
            BloomFilter::guava(1000, 0.01, 'utf16'),
            BloomFilter::springRecipe(1000, 0.01, 'utf8_twice'),
            ...array_map(BloomFilter::fromRedisBloom(...), array_column(self::dumps(), 'chunks')),
        ];
        foreach ($filters as $filter) {
            $empty = clone $filter;
            $filter->addMany(self::stream(range(1, 50)));
            $filter->save($path = "$folder->path/filter");
            $params = unserialize(serialize($filter->params()));
            $copies = [BloomFilter::load($path), BloomFilter::mmap($path), unserialize(serialize($filter))];
            if ($params->layers === 1) {
                array_push($copies, BloomFilter::fromBitmap($filter->bitmap(), $params), $empty->union($filter));
            }
            foreach ($copies as $copy) {
                self::assertTrue($copy->equals($filter) && !$copy->equals($empty));
                self::assertEquals([$params, $filter->stats()], [$copy->params(), $copy->stats()]);
                self::assertNotContains(false, $copy->containsMany(range(1, 50)));
            }
            [$class, $cause] = $params->layers === 1
                ? [IncompatibleException::class, 'scheme']
                : [UnsupportedException::class, 'several layers'];
            self::assertThrows($class, $cause, fn () => $filter->union(new BloomFilter(9)));
        }
    }

    public function testARefusedKeyIsAnErrorOnEveryPath(): void
    {
        $cases = [
            [Params::redisson(9000, 1e-6, 'kryo5', 'long'), '007', 'longs'],
            [Params::redisson(9000, 1e-6, 'kryo5', 'long'), "1\0", 'longs'],
            [Params::guava(9000, 1e-6, 'int'), 1 << 31, 'ints'],
            [Params::redisson(9000, 1e-6, 'fst', 'string'), "caf\xE9", 'not UTF-8'],
            [Params::redisson(9000, 1e-6, 'string', 'string'), "\u{D800}", 'lone surrogate'],
        ];
        foreach ($cases as [$params, $key, $cause]) {
            foreach ([[1], range(1, 20), range(1, 3000)] as $before) {
                [$filter, $batch] = [BloomFilter::withParams($params), [...$before, $key, -1]];
                $refuses = fn ($call) => self::assertThrows(InvalidArgumentException::class, $cause, $call);
                foreach (['add', 'contains', 'positions'] as $method) {
                    $refuses(fn () => $filter->$method($key));
                }
                $refuses(fn () => $filter->containsMany($batch));
                $refuses(fn () => $filter->addMany($batch));
                $refuses(fn () => $filter->addMany(self::stream($batch)));
                self::assertSame(0.0, $filter->stats()->fillRatio);
                $refuses(fn () => $filter->update($batch));
                self::assertSame([count($before)], array_keys($filter->containsMany([...$before, -1]), false));
            }
        }
    }

    public function testDamagedFilesAreRefused(): void
    {
        $files = ['empty' => '', 'HTML' => '<html>Not found</html>', '17179869176' => "\1\7\x7F\xFF\xFF\xFF\0"];
        foreach ($files as $cause => $data) {
            self::assertThrows(FormatException::class, (string) $cause, fn () => BloomFilter::fromGuava($data, 'utf8'));
        }
        $chunks = self::dumps()[0]['chunks'];
        $dumps = [
            ['first chunk', []],
            ['truncated', array_slice($chunks, 0, -1)],
            ['out of order', [$chunks[0], ...array_reverse(array_slice($chunks, 1))]],
            ['chunk 0 is not', $chunks[0]],
            ['chunk 1 is not', [$chunks[0], false]],
            ['chunk 1 is not', [$chunks[0], [-1, 'data']]],
            ['chunk 1 is not', [$chunks[0], [9, null]]],
        ];
        foreach ($dumps as [$cause, $damaged]) {
            self::assertThrows(FormatException::class, $cause, fn () => BloomFilter::fromRedisBloom($damaged));
        }
    }
}
