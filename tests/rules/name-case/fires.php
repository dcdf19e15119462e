<?php

class Cart
{
    public function Calc_Total() {}
}
