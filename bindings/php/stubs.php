<?php

// What the type checker's own stubs leave out: FFI's members come from the C header at run time.

// phpcs:ignoreFile

namespace {
    class FFI
    {
        public function __call(string $name, array $arguments): mixed {}
    }

    class RedisCluster
    {
        public function clearLastError(): bool {}
        public function close(): bool {}
        public function getLastError(): ?string {}
        public function getMode(): int {}
        public function eval(string $script, array $args, int $num_keys): mixed {}
        public function evalsha(string $sha1, array $args, int $num_keys): mixed {}
    }

    class RedisClusterException extends RuntimeException {}
}

namespace FFI {
    final class CData
    {
        public function __get(string $name): mixed {}
        public function __set(string $name, mixed $value): void {}
    }
}
