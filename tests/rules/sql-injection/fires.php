<?php

function find($db, $name)
{
    $sql = "SELECT * FROM users WHERE name = '$name'";
    return $db->query($sql);
}

mysqli_query($link, 'DELETE FROM users WHERE id = ' . $_GET['id']);
