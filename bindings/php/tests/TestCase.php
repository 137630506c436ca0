<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Throwable;

abstract class TestCase extends \PHPUnit\Framework\TestCase
{
    protected const ROOT = __DIR__ . '/../../..';
    protected const PHP = [PHP_BINARY, '-d', 'auto_prepend_file="' . __DIR__ . '/../vendor/autoload.php"'];

    protected static function assertThrows(string $class, string $words, callable $call): void
    {
        $error = null;
        try {
            $call();
        } catch (Throwable $error) {
        }
        self::assertInstanceOf($class, $error);
        self::assertStringContainsString($words, $error->getMessage());
    }

    protected static function stream(iterable $keys): iterable
    {
        foreach ($keys as $key) {
            yield 'one index' => $key;
        }
    }
}
