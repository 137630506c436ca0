<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\BloomFilter;
use Bloomwire\Exception\UnsupportedException;

final class FpmTest extends TestCase
{
    public function testTheErrorWithoutPreloadingGivesLinesThatWork(): void
    {
        foreach ([[], ['ffi.enable' => 'false']] as $settings) {
            $server = new Fpm(false, $settings);
            $query = ['path' => "{$server->folder->path}/empty.bloom", 'key' => 'a'];
            (new BloomFilter(9))->save($query['path']);
            [$class, $message] = $server->get('check.php', $query);
            self::assertSame(UnsupportedException::class, $class);
            self::assertStringContainsString("\nopcache.preload=\"{$server->folder->path}/preload.php\"\n", $message);
            preg_match_all('/([a-z._]+)=(\S+)/', $message, $lines);
            $mended = new Fpm(false, array_combine($lines[1], $lines[2]) + $settings);
            self::assertFalse($mended->get('check.php', $query)['found']);
        }
    }

    public function testARequestMaps200MegabytesUnderASmallLimit(): void
    {
        $server = new Fpm(true, ['memory_limit' => '4M']);
        $path = "{$server->folder->path}/large.bloom";
        $filter = new BloomFilter(102_000_000);
        $filter->add('member');
        $filter->save($path);
        self::assertGreaterThan(200e6, filesize($path));
        foreach (['member' => true, 'stranger' => false] as $key => $found) {
            $reply = $server->get('check.php', compact('path', 'key'));
            self::assertSame(['preload', '4M'], $reply['settings']);
            self::assertSame($found, $reply['found']);
            self::assertSame(array_fill(0, 10, $found), $reply['batch']);
            self::assertSame([...array_fill(0, 9, $found), false], $reply['batchWithNul']);
            self::assertSame($filter->positions($key), $reply['positions']);
        }
        (new BloomFilter(9))->save($path);
        self::assertFalse($server->get('check.php', ['path' => $path, 'key' => 'member'])['found']);
    }

    public function testAFailedRequestLeavesNoFilterInTheWorker(): void
    {
        $server = new Fpm(true);
        $path = "{$server->folder->path}/small.bloom";
        (new BloomFilter(9))->save($path);
        [$worker] = $server->get('fail.php', ['path' => $path, 'by' => 'nothing']);
        foreach (['exception', 'memory'] as $by) {
            self::assertStringContainsString('Status: 500', $server->get('fail.php', compact('path', 'by')));
            self::assertSame([$worker, 1], $server->get('fail.php', ['path' => $path, 'by' => 'nothing']));
        }
    }

    public function testRedisWorksAndAFailedRequestLeavesNothingInTheWorker(): void
    {
        $server = new Fpm(true);
        $path = "{$server->folder->path}/small.bloom";
        $local = new BloomFilter(9);
        $local->add('member');
        $local->save($path);
        $query = ['path' => $path, 'port' => getenv('REDIS_PORT')];
        $get = fn ($by) => $server->get('redis.php', ['by' => $by] + $query);
        $get('nothing');
        $before = $get('nothing');
        self::assertSame([true, false, true], $before['answers']);
        foreach (['exception', 'memory', 'exit'] as $by) {
            for ($turn = 0; $turn < 12; $turn++) {
                self::assertStringContainsString('failing now', $get($by));
            }
            $after = $get('nothing');
            self::assertSame([$before['worker'], 1], [$after['worker'], $after['mappings']], $by);
            self::assertLessThan($before['kilobytes'] + 8000, $after['kilobytes'], $by);
        }
    }
}
