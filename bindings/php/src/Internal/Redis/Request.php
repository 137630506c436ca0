<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use FFI;
use FFI\CData;

/** @internal A script to run, copied out of a `bloomwire_request`. */
final class Request
{
    /** @var 'evalsha'|'eval' */
    public readonly string $command;
    public readonly string $script;
    public readonly int $keyCount;

    /** @var list<string> The keys, and then the arguments. */
    public readonly array $words;

    public function __construct(CData $request)
    {
        $pointers = $request->words;
        $sizes = $request->sizes;
        $words = [];
        for ($index = 3, $count = $request->word_count; $index < $count; $index++) {
            $words[] = FFI::string($pointers[$index], $sizes[$index]);
        }
        $this->command = $request->by_hash ? 'evalsha' : 'eval';
        $this->script = FFI::string($pointers[1], $sizes[1]);
        $this->keyCount = $request->key_count;
        $this->words = $words;
    }
}
