<?php
$cart = unserialize($_COOKIE['cart'], ['allowed_classes' => false]);
$row = unserialize($cache->get($_GET['key']));
$state = $serializer->unserialize($_POST['state']);
