<?php

declare(strict_types=1);

require __DIR__ . '/../vendor/autoload.php';
require __DIR__ . '/../tests/Folder.php';
require __DIR__ . '/common.php';
require __DIR__ . '/Floor.php';
require __DIR__ . '/PureFilter.php';

ini_set('memory_limit', '-1');
ini_set('display_errors', 'stderr');
gc_disable();
