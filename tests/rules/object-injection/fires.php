<?php
$cart = unserialize(base64_decode($_COOKIE['cart']));
$state = \unserialize($request->input('state'));
