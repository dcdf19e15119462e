<?php

$db = new PDO($dsn, 'root', getenv('DB_PASSWORD'));
define('DB_NAME', 'k8Zq3vLw');
$rules = ['password' => 'required|min:8|max:64'];
