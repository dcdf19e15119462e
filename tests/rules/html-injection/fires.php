<?php
echo 'Results for ' . $_GET['q'];
echo 'Hello ', trim($_POST['name']), '!';
print "Page {$_REQUEST['page']}";
$tab = isset($_GET['tab']) ? $_GET['tab'] : 'home';
echo "<h1>$tab</h1>";
die("No such user: $_GET[user]");
?>
<form action="<?= $_SERVER['PHP_SELF'] ?>"></form>
