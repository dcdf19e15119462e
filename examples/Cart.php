<?php

namespace Shop;

/** A customer's shopping cart. */
final class Cart
{
    /** @var list<array{price: int, quantity: int}> */
    private array $lines = [];

    /** Adds a product to the cart. */
    public function addLine(int $price, int $quantity): void
    {
        $this->lines[] = ['price' => $price, 'quantity' => $quantity];
    }

    public function Calc_Total(int $discount): int
    {
        $total = 0;
        for ($i = 0; $i <= count($this->lines); $i++) {
            $total += $this->lines[$i]['price'] * $this->lines[$i]['quantity'];
        }

        // La remise est appliquée avant la taxe
        return intdiv(($total - $discount) * 120, 100);
    }
}
