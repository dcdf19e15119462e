<?php

function find($db, $table, int $id, $name)
{
    $db->query("SELECT * FROM $table WHERE id = $id");
    $db->query('SELECT * FROM users WHERE name = ' . $db->quote($name));
    return $db->prepare('SELECT * FROM users WHERE name = ?');
}

function checked($db, $id, $kind, $size)
{
    if (!is_numeric($id) || !in_array($kind, KINDS, true)) {
        return false;
    }
    $size = (int) $size;
    return $db->query("SELECT * FROM shops WHERE id = $id AND kind = '$kind' AND size = $size");
}

function built(Request $request, User $user, $db, $price, $column, $placeholders, $limit = 10)
{
    Shop::whereRaw('city = ?', [$request->input('city')])->get();
    Shop::where('shops.' . $request->input('column'), 'like', "%$price%")->get();
    Shop::whereRaw("owner = {$user->id} AND size < " . $request->integer('size'))->get();
    Shop::orderByRaw("$column DESC")->get();
    $db->query(sprintf('SELECT * FROM items WHERE price < %.2f AND shop = %s', $price, $db->quote($column)));
    $db->prepare("SELECT * FROM items WHERE id IN ($placeholders) AND size < $limit");
    $db->query("INSERT INTO items ($column) VALUES (?)");
    $db->query('SELECT * FROM items WHERE id = ' . (int) $_GET['id']);
    $db->query('SELECT * FROM items WHERE owner = ' . $request->user()->id);
    $order = $_GET['order'] === 'new' ? 'date' : 'id';
    $db->query("SELECT * FROM items ORDER BY $order");
}
