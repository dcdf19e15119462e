# A cart.
class Cart
  private

  def pay
    charge(1)
  end
end
