<?php

class Cart
{
    #[Route]
    public function pay() { charge(); }
}
