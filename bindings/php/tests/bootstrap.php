<?php

declare(strict_types=1);

require __DIR__ . '/../vendor/autoload.php';
require 'Predis/autoload.php';
require __DIR__ . '/Folder.php';
require __DIR__ . '/Fpm.php';
require __DIR__ . '/Server.php';
require __DIR__ . '/TestCase.php';
require __DIR__ . '/RedisTestCase.php';
