<?php

/** A cart. */
class Cart
{
    public function __construct() {}
    public function getTotal() { return $this->total; }
    private function pay() { charge(); }
}
