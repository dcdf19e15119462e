<?php

function first($rows)
{
    while ($row = next($rows)) {
        if ($found = find($row)) {
            return $found;
        }
    }
    if (($ready = true)) {
        return $ready;
    }
}
