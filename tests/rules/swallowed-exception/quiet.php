<?php

try {
    $mailer->send($invoice);
} catch (TransportException $e) {
}

try {
    $cache->clear();
} catch (\Throwable $e) {
    // A cache that cannot be cleared expires by itself.
}
