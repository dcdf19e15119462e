<?php

for ($i = 0; $i < count($lines); $i++) {
    $total += $lines[$i];
}
for ($i = 0; $i <= count($lines); $i++) {
    $seen = isset($lines[$i]);
}
