<?php

// Turns bloomwire.h on standard input into a class, since FFI has no C preprocessor.

declare(strict_types=1);

$header = preg_replace(['~^#ifdef __cplusplus.*?^#endif~ms', '~//.*~'], '', stream_get_contents(STDIN));
preg_match_all('/^#define BLOOMWIRE_(\w+) (\S+)$/m', $header, $constants, PREG_SET_ORDER);

$rewrites = [
    '/^#.*|typedef struct \w+ \w+;/m' => '',
    // A handle is passed as an integer: FFI would check a pointer's type on every call.
    '/(const )?struct bloomwire_(filter|redis_filter|guard|operation) \*/' => 'uintptr_t ',
    // FFI lets a PHP string stand for an output array only if that is untyped.
    '/\b(bool|uint64_t) \*/' => 'void *',
    // FFI would read a `const char *` as text that ends in NUL, and words are binary.
    '/const char \*const \*/' => 'void **',
    '/\s+/' => ' ',
];
$declarations = preg_replace(array_keys($rewrites), $rewrites, $header);

echo "<?php\n\n// Generated from bloomwire.h. Do not edit.\n\nnamespace Bloomwire\\Internal;\n\nfinal class Abi\n{\n";
foreach ($constants as [, $name, $value]) {
    echo "    public const $name = $value;\n";
}
echo '    public const DECLARATIONS = ', var_export(trim($declarations), true), ";\n}\n";
