<?php

function total()
{
    add(1;
}
