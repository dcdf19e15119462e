<?php

$db = new PDO($dsn, 'root', 'k8Zq3vLw');
define('DB_PASSWORD', 'k8Zq3vLw');
