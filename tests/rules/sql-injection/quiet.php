<?php

function find($db, $table, int $id, $name)
{
    $db->query("SELECT * FROM $table WHERE id = $id");
    $db->query('SELECT * FROM users WHERE name = ' . $db->quote($name));
    return $db->prepare('SELECT * FROM users WHERE name = ?');
}
