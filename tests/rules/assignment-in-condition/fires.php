<?php

function label($user)
{
    if ($user->role = 'admin') {
        return 'Admin';
    } elseif ($user->level = GUEST && $user->active) {
        return 'Guest';
    }
}
