<?php

function find($db, $name)
{
    $sql = "SELECT * FROM users WHERE name = '$name'";
    return $db->query($sql);
}

mysqli_query($link, 'DELETE FROM users WHERE id = ' . $_GET['id']);

function report(Request $request, Connection $db, string $city, ?string $tag = null)
{
    Shop::whereRaw("city = '$city'")->get();
    DB::update("UPDATE shops SET tag = '{$request->tag}'");
    DB::select(DB::raw("SELECT id FROM shops WHERE city = '" . trim($city) . "'"));
    Shop::orderByRaw($request->input('sort'))->get();
    $db->createQueryBuilder()->andWhere('s.tag = ' . $tag);
    $db->fetchAssociative(sprintf('SELECT id FROM shops WHERE size > %.1f AND city = %s', $tag, $city));
    $db->query(sprintf('SELECT id FROM shops WHERE city = %2$s LIMIT %1$d', $tag, $city));
    $db->exec("INSERT INTO shops (size, city) VALUES (1, $city)");
    $order = $_GET['order'] ?? 'id';
    $db->query("SELECT id FROM shops ORDER BY $order");
    $sql = 'SELECT id FROM shops WHERE 1';
    if (isset($tag)) {
        $sql .= " AND tag = '$tag'";
    }
    $db->query($sql);
    $db->query(<<<SQL
        SELECT id FROM shops WHERE city = '{$city}'
        SQL);
}
