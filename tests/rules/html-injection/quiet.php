<?php
echo 'Results for ' . htmlspecialchars($_GET['q']);
echo (int) $_GET['page'], intval($_GET['size']), $_GET['page'] + 1;
echo isset($_GET['tab']) ? 'open' : 'shut';
echo $_GET['tab'] === 'home' ? 'active' : '';
echo $titles[$_GET['tab']];
echo $_SERVER['SERVER_PORT'];
printf('Page %d', $_GET['page']);
$name = $_GET['name'];
$name = esc_html($name);
echo $name;
$_POST['note'] = htmlspecialchars($_POST['note']);
echo $_POST['note'];
if (ctype_digit($_GET['id'])) {
    echo $_GET['id'];
}

function show($text)
{
    echo $text;
}
?>
<b><?= e($_GET['q']) ?></b>
