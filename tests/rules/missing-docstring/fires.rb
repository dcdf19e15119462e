class Cart
  def pay
    charge(1)
  end
end
