/// A cart.
#[derive(Clone)]
pub struct Cart;

impl Pay for Cart {
    fn pay() {}
}
