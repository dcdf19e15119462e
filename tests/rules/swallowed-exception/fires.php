<?php

try {
    $mailer->send($invoice);
} catch (\Throwable $e) {
}
