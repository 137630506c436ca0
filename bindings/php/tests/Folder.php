<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use RuntimeException;

/** A temporary folder, and commands that run in it. */
final class Folder
{
    public readonly string $path;

    public function __construct()
    {
        $this->path = sys_get_temp_dir() . '/bloomwire-' . bin2hex(random_bytes(6));
        mkdir($this->path);
    }

    public function __destruct()
    {
        exec('rm -rf ' . escapeshellarg($this->path));
    }

    public function run(array $command, string $input = '', ?array $environment = null): string
    {
        $streams = [['pipe', 'r'], ['pipe', 'w'], ['redirect', 1]];
        $process = proc_open($command, $streams, $pipes, $this->path, $environment);
        fwrite($pipes[0], $input);
        fclose($pipes[0]);
        $output = stream_get_contents($pipes[1]);
        return proc_close($process) === 0 ? $output : throw new RuntimeException("$command[0] failed: $output");
    }
}
