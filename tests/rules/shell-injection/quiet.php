<?php

function archive($folder, $command)
{
    exec('tar cf backup.tar ' . escapeshellarg($folder));
    exec($command . ' --quiet');
}
