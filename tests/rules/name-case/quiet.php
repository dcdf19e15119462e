<?php

class WP_Cart extends WP_Widget
{
    public function __toString() {}
    public function calcTotal() {}
}
