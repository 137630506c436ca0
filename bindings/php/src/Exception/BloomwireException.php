<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The base of Bloomwire's exceptions. A failed call never stands for "absent". */
class BloomwireException extends \RuntimeException
{
}
