<?php

function archive($folder)
{
    exec('tar cf backup.tar ' . $folder);
}
