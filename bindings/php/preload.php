<?php

// Name this file in `opcache.preload`, or require it from your own preload script. By default,
// only preloaded code may use FFI in a web request.

declare(strict_types=1);

// The library is not opened here: a server started as root preloads in a short-lived child
// process, where FFI::load() is refused. Each worker opens it on first use.
foreach (['lib', 'src'] as $bloomwireFolder) {
    $bloomwireFiles = new RecursiveIteratorIterator(new RecursiveDirectoryIterator(__DIR__ . "/$bloomwireFolder"));
    foreach (new RegexIterator($bloomwireFiles, '/\.php$/') as $bloomwireFile) {
        opcache_compile_file((string) $bloomwireFile);
    }
}
