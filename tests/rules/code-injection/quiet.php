<?php
include PAGES[$_GET['page']];
include 'pages/' . basename($_GET['page']) . '.php';
if (in_array($_GET['theme'], THEMES, true)) {
    require "themes/{$_GET['theme']}.php";
}

function render($file)
{
    include $file;
}
